// A kqueue made of epoll, written from macOS's manual page, so that the back end's logic can be tested on Linux. It is
// no evidence of how a real kernel behaves. Link with --wrap=close.
//
// Where systems differ, or the page is silent, it does what is least convenient. What it does not implement aborts.
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/event.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

extern "C" int __real_close(int fd);

namespace {

using Kevent = struct kevent;

struct Queue {
  int epoll;
  // Stands for the one user event.
  int trigger;
  // By descriptor, and then by filter.
  std::map<int, std::map<int, Kevent>> notes;
};

std::mutex& mutex = *new std::mutex;
std::map<int, Queue>& queues = *new std::map<int, Queue>;

uint32_t maskOf(int filter) { return filter == EVFILT_READ ? EPOLLIN | EPOLLRDHUP : EPOLLOUT; }

// Makes epoll agree with a descriptor's notes. Returns an errno.
int mirror(Queue& queue, int fd) {
  epoll_event event{0, {}};
  event.data.fd = fd;
  for (const auto& note : queue.notes[fd]) event.events |= maskOf(note.first);
  if (event.events == 0) epoll_ctl(queue.epoll, EPOLL_CTL_DEL, fd, nullptr);
  else if (epoll_ctl(queue.epoll, EPOLL_CTL_MOD, fd, &event) == 0) return 0;
  else if (epoll_ctl(queue.epoll, EPOLL_CTL_ADD, fd, &event) == 0) return 0;
  queue.notes.erase(fd);
  return event.events == 0 ? 0 : EINVAL;
}

int changeUser(Queue& queue, const Kevent& change) {
  if (change.flags == (EV_ADD | EV_CLEAR)) {
    if ((queue.trigger = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0) return errno;
    queue.notes[queue.trigger][EVFILT_READ] = change;
    return mirror(queue, queue.trigger);
  }
  if (change.flags != 0 || change.fflags != NOTE_TRIGGER) std::abort();
  return eventfd_write(queue.trigger, 1) == 0 ? 0 : ENOENT;
}

// Returns an errno.
int apply(Queue& queue, const Kevent& change) {
  if (change.filter == EVFILT_USER) return changeUser(queue, change);
  if (change.flags != EV_DELETE && (change.flags & ~EV_ONESHOT) != EV_ADD) std::abort();
  const int fd = static_cast<int>(change.ident);
  if (fcntl(fd, F_GETFD) < 0) return EBADF;
  auto& notes = queue.notes[fd];
  if (change.flags == EV_DELETE) return notes.erase(change.filter) == 0 ? ENOENT : mirror(queue, fd);
  // Adding again changes the parameters, but not the flags.
  notes.emplace(change.filter, change).first->second.udata = change.udata;
  return mirror(queue, fd);
}

// The end comes with any unread bytes, and the socket's error. Reading SO_ERROR would clear it, so one is made up.
Kevent eventOf(Kevent note, uint32_t ready) {
  if (ready & (note.filter == EVFILT_READ ? EPOLLRDHUP | EPOLLHUP : EPOLLHUP)) {
    note.flags |= EV_EOF;
    note.fflags = ready & EPOLLERR ? ECONNRESET : 0;
  }
  return note;
}

int retrieve(Queue& queue, Kevent* events, int capacity) {
  std::vector<epoll_event> found(capacity);
  found.resize(std::max(epoll_wait(queue.epoll, found.data(), capacity, 0), 0));
  int count = 0;
  for (const epoll_event& ready : found) {
    const int fd = ready.data.fd;
    for (const auto& [filter, note] : std::map(queue.notes[fd])) {
      if (count == capacity || !(ready.events & (maskOf(filter) | EPOLLHUP | EPOLLERR))) continue;
      events[count++] = eventOf(note, ready.events);
      eventfd_t triggers;
      if (note.flags & EV_CLEAR) eventfd_read(fd, &triggers);
      if (note.flags & EV_ONESHOT) queue.notes[fd].erase(filter), mirror(queue, fd);
    }
  }
  return count;
}

}  // namespace

int kqueue() {
  std::lock_guard lock(mutex);
  const int fd = epoll_create1(0);
  if (fd >= 0) queues[fd] = {fd, -1, {}};
  return fd;
}

int kevent(int fd, const Kevent* changes, int changeCount, Kevent* events, int capacity, const timespec* timeout) {
  std::unique_lock lock(mutex);
  Queue& queue = queues.at(fd);
  int failures = 0;
  for (const Kevent* change = changes; change != changes + changeCount; change++) {
    const int error = apply(queue, *change);
    if (error == 0) continue;
    // With no room to report it, the call fails and the rest of the changes are not made.
    if (failures == capacity) return errno = error, -1;
    EV_SET(&events[failures++], change->ident, change->filter, EV_ERROR, 0, error, change->udata);
  }
  if (failures > 0 || capacity == 0) return failures;
  lock.unlock();
  pollfd self{fd, POLLIN, 0};
  if (ppoll(&self, 1, timeout, nullptr) < 0) return -1;
  lock.lock();
  return retrieve(queue, events, capacity);
}

// Closing a descriptor removes its notes from every queue.
extern "C" int __wrap_close(int fd) {
  std::lock_guard lock(mutex);
  if (const auto queue = queues.extract(fd)) __real_close(queue.mapped().trigger);
  for (auto& entry : queues) {
    if (entry.second.notes.erase(fd) > 0) mirror(entry.second, fd);
  }
  return __real_close(fd);
}
