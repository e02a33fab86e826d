// A poller on Windows is a list that channels add themselves to as their operations complete. See channel.h.
#include "channel.h"

namespace pilfer {
namespace {

class Iocp final : public Backend {
 public:
  int open() override { return 0; }

  int arm(const io::Socket& socket, uint64_t key, int interest, Trigger trigger, bool) override {
    const io::Subscription subscription{list_, socket.channel, key, interest, trigger, socket.isListening};
    std::lock_guard lock(socket.channel->mutex);
    socket.channel->subscribe(std::make_shared<io::Subscription>(subscription));
    return 0;
  }

  void remove(const io::Socket& socket, bool) override {
    std::lock_guard lock(socket.channel->mutex);
    socket.channel->unsubscribe(list_);
  }

  int take(Event* events, int capacity) override {
    int count = 0;
    for (const auto& subscription : list_.pop(capacity)) {
      std::lock_guard lock(subscription->channel->mutex);
      const int flags = subscription->channel->report(subscription);
      if (flags != 0) events[count++] = {subscription->key, flags};
    }
    return count;
  }

  void block(int timeoutMs) override { list_.block(timeoutMs); }
  void wake() override { list_.wake(); }

 private:
  io::ReadyList list_;
};

}  // namespace

std::unique_ptr<Backend> makeIocp() { return std::make_unique<Iocp>(); }

}  // namespace pilfer
