// The sockets that a poller may have something to say about, oldest first. Any thread may call any method.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

#include "../../backend.h"

namespace pilfer::io {

class ReadyList;

// One poller's interest in one channel, whose lock guards it.
struct Subscription {
  ReadyList& list;
  const std::shared_ptr<Channel> channel;
  const uint64_t key;
  const int interest;
  const Trigger trigger;
  const bool isListening;
  bool isListed = false;
};

class ReadyList {
 public:
  void push(std::shared_ptr<Subscription> subscription) {
    std::lock_guard lock(mutex_);
    if (ready_.empty()) changed_.notify_one();
    ready_.push_back(std::move(subscription));
  }

  std::vector<std::shared_ptr<Subscription>> pop(size_t atMost) {
    std::lock_guard lock(mutex_);
    const auto end = ready_.begin() + std::min(atMost, ready_.size());
    std::vector popped(std::make_move_iterator(ready_.begin()), std::make_move_iterator(end));
    ready_.erase(ready_.begin(), end);
    return popped;
  }

  void block(int timeoutMs) {
    std::unique_lock lock(mutex_);
    const auto isOver = [this] { return isWoken_ || !ready_.empty(); };
    if (timeoutMs < 0) changed_.wait(lock, isOver);
    else changed_.wait_for(lock, std::chrono::milliseconds(timeoutMs), isOver);
    isWoken_ = false;
  }

  void wake() {
    std::lock_guard lock(mutex_);
    isWoken_ = true;
    changed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Subscription>> ready_;
  bool isWoken_ = false;
};

}  // namespace pilfer::io
