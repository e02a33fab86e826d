// I/O for the readiness back ends: non-blocking system calls.
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "../io.h"

namespace pilfer::io {
namespace {

constexpr int kDescriptorFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
// So that a count fits in a result.
constexpr size_t kMaxTransfer = 1 << 30;

struct Option {
  const char* name;
  int level;
  int number;
};

constexpr Option kOptions[] = {
    {"broadcast", SOL_SOCKET, SO_BROADCAST},
    {"hopLimit", IPPROTO_IPV6, IPV6_UNICAST_HOPS},
    {"ipv6Only", IPPROTO_IPV6, IPV6_V6ONLY},
    {"keepAlive", SOL_SOCKET, SO_KEEPALIVE},
    {"keepAliveSeconds", IPPROTO_TCP, TCP_KEEPIDLE},
    {"linger", SOL_SOCKET, SO_LINGER},
    {"noDelay", IPPROTO_TCP, TCP_NODELAY},
    {"receiveBufferSize", SOL_SOCKET, SO_RCVBUF},
    {"reuseAddress", SOL_SOCKET, SO_REUSEADDR},
    {"reusePort", SOL_SOCKET, SO_REUSEPORT},
    {"sendBufferSize", SOL_SOCKET, SO_SNDBUF},
    {"ttl", IPPROTO_IP, IP_TTL},
};

int checked(ssize_t result) { return result < 0 ? -errno : static_cast<int>(result); }

template <typename Call>
int attempt(Call call) {
  int result;
  do result = checked(call());
  while (result == -EINTR);
  return result == -EAGAIN ? kWouldBlock : result;
}

// Linux hands a queued connection's own network error to accept, whose manual says to try again.
bool concernsOneConnection(int result) {
  constexpr int kErrors[] = {ECONNABORTED, EPROTO, ENOPROTOOPT, ENETDOWN, ENETUNREACH, EHOSTDOWN, EHOSTUNREACH};
  return std::find(std::begin(kErrors), std::end(kErrors), -result) != std::end(kErrors);
}

int keep(Socket& socket, int result) {
  if (result < 0) return result;
  socket.fd = result;
  return 0;
}

}  // namespace

int open(Socket& socket, int family, bool isDatagram) {
  return keep(socket, checked(::socket(family, (isDatagram ? SOCK_DGRAM : SOCK_STREAM) | kDescriptorFlags, 0)));
}

int borrow(Socket& socket, int fd) { return keep(socket, fcntl(fd, F_GETFD) < 0 ? -errno : fd); }

// The file goes first: afterwards the name might be someone else's.
void close(Socket& socket) {
  if (!socket.path.empty()) unlink(socket.path.c_str());
  ::close(socket.fd);
}

int bind(Socket& socket, const Address& address) {
  if (::bind(socket.fd, address.raw(), address.length) < 0) return -errno;
  if (address.storage.ss_family == AF_UNIX) socket.path = reinterpret_cast<const sockaddr_un*>(address.raw())->sun_path;
  return 0;
}

int listen(Socket& socket, int backlog) {
  socket.isListening = true;
  return checked(::listen(socket.fd, backlog));
}

int shutdown(Socket& socket) { return checked(::shutdown(socket.fd, SHUT_WR)); }

int setOption(Socket& socket, const std::string& name, int value) {
  for (const Option& option : kOptions) {
    if (name != option.name) continue;
    const linger seconds{1, value};
    return checked(name == "linger" ? setsockopt(socket.fd, option.level, option.number, &seconds, sizeof seconds)
                                    : setsockopt(socket.fd, option.level, option.number, &value, sizeof value));
  }
  return -ENOPROTOOPT;
}

int address(Socket& socket, bool ofPeer, Address& address) {
  return checked((ofPeer ? getpeername : getsockname)(socket.fd, address.raw(), &address.length));
}

int accept(Socket& listener, Socket& accepted) {
  int result;
  do result = attempt([&] { return accept4(listener.fd, nullptr, nullptr, kDescriptorFlags); });
  while (concernsOneConnection(result));
  return keep(accepted, result);
}

// EAGAIN stays an error here: it means that a Unix listener's queue is full, and no event says when there is room.
int connect(Socket& socket, const Address& address) {
  int error = 0;
  socklen_t size = sizeof error;
  if (socket.isConnecting) getsockopt(socket.fd, SOL_SOCKET, SO_ERROR, &error, &size);
  if (error == 0 && ::connect(socket.fd, address.raw(), address.length) < 0) error = errno;
  socket.isConnecting = error == EINPROGRESS || error == EALREADY || error == EINTR;
  if (socket.isConnecting) return kWouldBlock;
  return error == EISCONN ? 0 : -error;
}

int receive(Socket& socket, Bytes into, Address* from) {
  const size_t size = std::min(into.size, kMaxTransfer);
  return attempt([&] {
    return recvfrom(socket.fd, into.data, size, 0, from ? from->raw() : nullptr, from ? &from->length : nullptr);
  });
}

int send(Socket& socket, Bytes bytes, const Address* to) {
  const size_t size = std::min(bytes.size, kMaxTransfer);
  return attempt([&] {
    return sendto(socket.fd, bytes.data, size, MSG_NOSIGNAL, to ? to->raw() : nullptr, to ? to->length : 0);
  });
}

}  // namespace pilfer::io
