#include "port.h"

#include <deque>
#include <mutex>
#include <thread>

#include "../../backend.h"

namespace pilfer::port {
namespace {

constexpr ULONGLONG kMinuteMs = 60'000;

class Port {
 public:
  Port() {
    if (handle_ != nullptr) std::thread(&Port::run, this).detach();
  }

  int attach(SOCKET socket) {
    if (handle_ == nullptr) return UV_ENOMEM;
    return CreateIoCompletionPort(reinterpret_cast<HANDLE>(socket), handle_, 0, 0) == nullptr ? lastFailure() : 0;
  }

  void inAMinute(std::function<void()> action) {
    std::lock_guard lock(mutex_);
    timers_.push_back({GetTickCount64() + kMinuteMs, std::move(action)});
    if (timers_.size() == 1) PostQueuedCompletionStatus(handle_, 0, 0, nullptr);
  }

 private:
  struct Timer {
    ULONGLONG dueAt;
    std::function<void()> action;
  };

  void run() {
    for (OVERLAPPED_ENTRY entries[kMaxEvents];;) {
      ULONG count;
      if (!GetQueuedCompletionStatusEx(handle_, entries, kMaxEvents, &count, runTimers(), FALSE)) continue;
      for (ULONG index = 0; index < count; index++) {
        auto* packet = static_cast<Packet*>(entries[index].lpOverlapped);
        if (packet == nullptr) continue;
        packet->onCompletion();
        const auto last = std::move(packet->self);
      }
    }
  }

  // Returns how long it is until the next.
  DWORD runTimers() {
    for (;;) {
      std::unique_lock lock(mutex_);
      if (timers_.empty()) return INFINITE;
      const ULONGLONG now = GetTickCount64();
      if (timers_.front().dueAt > now) return static_cast<DWORD>(timers_.front().dueAt - now);
      const Timer due = std::move(timers_.front());
      timers_.pop_front();
      lock.unlock();
      due.action();
    }
  }

  const HANDLE handle_ = CreateIoCompletionPort(INVALID_HANDLE_VALUE, nullptr, 0, 1);
  std::mutex mutex_;
  // Soonest first, since all are equally long.
  std::deque<Timer> timers_;
};

// Never destroyed, like the socket table.
Port& thePort() {
  static Port& port = *new Port;
  return port;
}

}  // namespace

int attach(SOCKET socket) { return thePort().attach(socket); }
void inAMinute(std::function<void()> action) { thePort().inAMinute(std::move(action)); }

}  // namespace pilfer::port
