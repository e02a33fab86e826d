// Makes descriptors that never block, are not inherited by child processes, and raise no SIGPIPE.
#pragma once

#include <fcntl.h>
#include <sys/socket.h>

namespace pilfer {

#ifdef SOCK_NONBLOCK

constexpr int kCreationFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
constexpr int kSendFlags = MSG_NOSIGNAL;

inline int prepared(int fd) { return fd; }
inline int acceptPrepared(int listener) { return accept4(listener, nullptr, nullptr, kCreationFlags); }

#else

// macOS has neither those flags nor accept4, and silences SIGPIPE for a socket rather than for a call.
constexpr int kCreationFlags = 0;
constexpr int kSendFlags = 0;

// Passes a failure through, errno included.
inline int prepared(int fd) {
  if (fd < 0) return fd;
  const int on = 1;
  fcntl(fd, F_SETFD, FD_CLOEXEC);
  fcntl(fd, F_SETFL, O_NONBLOCK);
  // This fails on a connection that has been reset already, which has inherited the option from its listener anyway.
  setsockopt(fd, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
  return fd;
}

inline int acceptPrepared(int listener) { return prepared(accept(listener, nullptr, nullptr)); }

#endif

}  // namespace pilfer
