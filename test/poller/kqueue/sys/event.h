// As much of kqueue(2) as the back end uses. stand-in.cc implements it.
#pragma once

#include <cstdint>
#include <ctime>

enum : int16_t { EVFILT_READ = -1, EVFILT_WRITE = -2, EVFILT_USER = -10 };

constexpr uint16_t EV_ADD = 0x1, EV_DELETE = 0x2, EV_ONESHOT = 0x10, EV_CLEAR = 0x20;
constexpr uint16_t EV_ERROR = 0x4000, EV_EOF = 0x8000;
constexpr uint32_t NOTE_TRIGGER = 0x01000000;

struct kevent {
  uintptr_t ident;
  int16_t filter;
  uint16_t flags;
  uint32_t fflags;
  intptr_t data;
  void* udata;
};

inline void EV_SET(struct kevent* event, uintptr_t ident, int16_t filter, uint16_t flags, uint32_t fflags,
                   intptr_t data, void* udata) {
  *event = {ident, filter, flags, fflags, data, udata};
}

int kqueue();
int kevent(int queue, const struct kevent* changes, int changeCount, struct kevent* events, int capacity,
           const timespec* timeout);
