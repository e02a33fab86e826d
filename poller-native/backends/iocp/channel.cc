#include "channel.h"

#include <algorithm>
#include <utility>

namespace pilfer::io {
namespace {

bool resetsAtClose(SOCKET fd) {
  linger option{};
  int size = sizeof option;
  getsockopt(fd, SOL_SOCKET, SO_LINGER, reinterpret_cast<char*>(&option), &size);
  return option.l_onoff != 0 && option.l_linger == 0;
}

}  // namespace

int Channel::shutdown() {
  if (isSending()) return afterSend_ = Ending::Shutdown, 0;
  const int result = checked(::shutdown(fd, SD_SEND));
  return result == UV_ECONNRESET ? UV_ENOTCONN : result;
}

// Cancelling a send would lose bytes that were reported as taken. A peer that never reads them has a minute.
void Channel::close() {
  if (!isSending() || resetsAtClose(fd)) return closeNow();
  afterSend_ = Ending::Close;
  port::inAMinute([weak = weak_from_this()] {
    const auto channel = weak.lock();
    if (channel == nullptr) return;
    std::lock_guard lock(channel->mutex);
    if (channel->fd != INVALID_SOCKET) channel->closeNow();
  });
}

void Channel::cancelInput(std::unique_lock<std::mutex>& lock) {
  if (input == nullptr || input->isDone()) return;
  CancelIoEx(handle(), input.get());
  completed_.wait(lock, [this] { return input->isDone(); });
}

// Closing with a receive in flight would reset the connection.
void Channel::closeNow() {
  CancelIoEx(handle(), nullptr);
  closesocket(std::exchange(fd, INVALID_SOCKET));
  input = output = nullptr;
}

void Channel::subscribe(std::shared_ptr<Subscription> subscription) {
  unsubscribe(subscription->list);
  listIfReady(subscriptions_.emplace_back(std::move(subscription)));
}

void Channel::unsubscribe(const ReadyList& list) {
  const auto isOfList = [&](const auto& subscription) { return &subscription->list == &list; };
  subscriptions_.erase(std::remove_if(subscriptions_.begin(), subscriptions_.end(), isOfList), subscriptions_.end());
}

int Channel::report(const std::shared_ptr<Subscription>& subscription) {
  if (std::find(subscriptions_.begin(), subscriptions_.end(), subscription) == subscriptions_.end()) return 0;
  const int flags = flagsFor(*subscription);
  if (flags == 0) subscription->isListed = false;
  else if (subscription->trigger == Trigger::Once) unsubscribe(subscription->list);
  else subscription->list.push(subscription);
  return flags;
}

void Channel::onCompletion() {
  completed_.notify_one();
  const Ending ending = isSending() ? Ending::None : std::exchange(afterSend_, Ending::None);
  if (ending == Ending::Close) return closeNow();
  if (ending == Ending::Shutdown) shutdown();
  for (const auto& subscription : subscriptions_) listIfReady(subscription);
}

// Starts the operation that a reader waits for, if there is none.
int Channel::flagsFor(const Subscription& subscription) {
  int flags = 0;
  if (subscription.interest & kReadable) {
    if (input == nullptr) subscription.isListening ? newInput().accept() : newInput().receive();
    if (input->isDone()) flags |= kReadable | (input->result < 0 ? kError : 0);
    if (input->isDone() && input->result <= 0 && !isDatagram && !subscription.isListening) flags |= kHangup;
  }
  if (subscription.interest & kWritable) {
    if (output == nullptr) flags |= kWritable;
    else if (output->isDone()) flags |= kWritable | (output->result < 0 ? kError : 0);
  }
  return flags;
}

void Channel::listIfReady(const std::shared_ptr<Subscription>& subscription) {
  if (subscription->isListed || flagsFor(*subscription) == 0) return;
  subscription->isListed = true;
  subscription->list.push(subscription);
}

}  // namespace pilfer::io
