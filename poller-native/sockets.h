// The part of the sockets interface that every system has, under one set of names.
#pragma once

#include <cstdint>

#include "result.h"

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
// These need the two above.
#include <afunix.h>
#include <mstcpip.h>
#include <mswsock.h>
#include <uv.h>
#else
#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#endif

namespace pilfer {

#ifdef _WIN32
using Descriptor = SOCKET;

inline int lastFailure() {
  const int error = WSAGetLastError();
  // Windows has three words for a connection that POSIX calls reset.
  return error == WSAECONNABORTED || error == WSAENETRESET ? UV_ECONNRESET : uv_translate_sys_error(error);
}
#else
using Descriptor = int;

inline int lastFailure() { return -errno; }
#endif

constexpr auto kNoDescriptor = static_cast<Descriptor>(-1);

// Turns what a system call has just returned into a result.
inline int checked(int64_t returned) { return returned < 0 ? lastFailure() : static_cast<int>(returned); }

#ifdef _WIN32
template <typename Value>
int control(SOCKET fd, DWORD code, Value value) {
  DWORD size;
  return checked(WSAIoctl(fd, code, &value, sizeof value, nullptr, 0, &size, nullptr, nullptr));
}
#endif

}  // namespace pilfer
