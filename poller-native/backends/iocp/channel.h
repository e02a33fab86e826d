// A socket's operations in flight, and the pollers that wait for them. It outlives the socket until they complete.
//
// Readiness is a view of these: a socket is readable when its input has completed and has not been collected, and
// writable unless its output is in flight. What has been received stays here, so it follows the socket through a move.
//
// Locks are taken in this order: slot, channel, ready list.
#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "operation.h"
#include "ready-list.h"

namespace pilfer::io {

// Hold `mutex` to use anything else.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  Channel(SOCKET fd, int family, bool isDatagram) : fd(fd), family(family), isDatagram(isDatagram) {}

  HANDLE handle() const { return reinterpret_cast<HANDLE>(fd); }
  Operation& newInput() { return *(input = std::make_shared<Operation>(shared_from_this())); }
  Operation& newOutput() { return *(output = std::make_shared<Operation>(shared_from_this())); }

  // Both wait for a send that is in flight.
  int shutdown();
  void close();
  bool isShuttingDown() const { return afterSend_ != Ending::None; }
  // Returns once the input is no longer in flight, letting go of `lock` meanwhile.
  void cancelInput(std::unique_lock<std::mutex>& lock);

  void subscribe(std::shared_ptr<Subscription> subscription);
  void unsubscribe(const ReadyList& list);
  // Takes a subscription that has come off its list, and returns the flags to report, if any.
  int report(const std::shared_ptr<Subscription>& subscription);
  void onCompletion();

  std::mutex mutex;
  SOCKET fd;
  const int family;
  const bool isDatagram;
  // A receive or an accept.
  std::shared_ptr<Operation> input;
  // A connect, a send, or a wait for room.
  std::shared_ptr<Operation> output;

 private:
  enum class Ending { None, Shutdown, Close };

  bool isSending() const { return output != nullptr && output->isSending(); }
  int flagsFor(const Subscription& subscription);
  void listIfReady(const std::shared_ptr<Subscription>& subscription);
  void closeNow();

  // Each is either on its list, or waiting for an operation in flight.
  std::vector<std::shared_ptr<Subscription>> subscriptions_;
  std::condition_variable completed_;
  Ending afterSend_ = Ending::None;
};

}  // namespace pilfer::io
