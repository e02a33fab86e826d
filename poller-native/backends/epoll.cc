#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "../backend.h"

namespace pilfer {
namespace {

// No socket's handle is zero.
constexpr uint64_t kWakeKey = 0;

uint32_t maskOf(int interest, Trigger trigger) {
  uint32_t mask = 0;
  if (interest & kReadable) mask |= EPOLLIN | EPOLLRDHUP;
  if (interest & kWritable) mask |= EPOLLOUT;
  if (trigger == Trigger::Once) mask |= EPOLLONESHOT;
  // A read stops short at urgent data, and no further edge comes for the rest. Reported as an error, it tells the
  // caller not to conclude from a short read that the socket is empty.
  if (trigger == Trigger::Edge) mask |= EPOLLET | EPOLLPRI;
  return mask;
}

int flagsOf(uint32_t mask) {
  return (mask & EPOLLIN ? kReadable : 0) | (mask & EPOLLOUT ? kWritable : 0) |
         (mask & (EPOLLHUP | EPOLLRDHUP) ? kHangup : 0) | (mask & (EPOLLERR | EPOLLPRI) ? kError : 0);
}

class Epoll final : public Backend {
 public:
  ~Epoll() override {
    if (wakeFd_ >= 0) close(wakeFd_);
    if (fd_ >= 0) close(fd_);
  }

  int open() override {
    if ((fd_ = epoll_create1(EPOLL_CLOEXEC)) < 0) return -errno;
    if ((wakeFd_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0) return -errno;
    return control(EPOLL_CTL_ADD, wakeFd_, kWakeKey, EPOLLIN);
  }

  int arm(const io::Socket& socket, uint64_t key, int interest, Trigger trigger, bool isNew) override {
    return control(isNew ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, socket.fd, key, maskOf(interest, trigger));
  }

  // Closing removes it. A forked child can delay that until its exec, but the keys reported meanwhile are stale.
  void remove(const io::Socket& socket, bool isAboutToClose) override {
    if (!isAboutToClose) epoll_ctl(fd_, EPOLL_CTL_DEL, socket.fd, nullptr);
  }

  int take(Event* events, int capacity) override {
    epoll_event ready[kMaxEvents];
    const int found = epoll_wait(fd_, ready, std::min(capacity, kMaxEvents), 0);
    int count = 0;
    for (int index = 0; index < found; index++) {
      eventfd_t wakes;
      if (ready[index].data.u64 == kWakeKey) eventfd_read(wakeFd_, &wakes);
      else events[count++] = {ready[index].data.u64, flagsOf(ready[index].events)};
    }
    return count;
  }

  void block(int timeoutMs) override {
    pollfd self{fd_, POLLIN, 0};
    poll(&self, 1, timeoutMs);
  }

  void wake() override { eventfd_write(wakeFd_, 1); }
  int descriptor() const override { return fd_; }
  bool hasEdges() const override { return true; }

 private:
  int control(int change, int fd, uint64_t key, uint32_t mask) {
    epoll_event event{};
    event.events = mask;
    event.data.u64 = key;
    return checked(epoll_ctl(fd_, change, fd, &event));
  }

  int fd_ = -1;
  int wakeFd_ = -1;
};

}  // namespace

std::unique_ptr<Backend> makeEpoll() { return std::make_unique<Epoll>(); }

}  // namespace pilfer
