// The calls that are the same on every system.
#include "io.h"

#include <algorithm>

namespace pilfer::io {
namespace {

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
#if defined(__APPLE__)
    {"keepAliveSeconds", IPPROTO_TCP, TCP_KEEPALIVE},
#elif defined(TCP_KEEPIDLE)
    {"keepAliveSeconds", IPPROTO_TCP, TCP_KEEPIDLE},
#endif
    {"linger", SOL_SOCKET, SO_LINGER},
    {"noDelay", IPPROTO_TCP, TCP_NODELAY},
    {"receiveBufferSize", SOL_SOCKET, SO_RCVBUF},
    {"reuseAddress", SOL_SOCKET, SO_REUSEADDR},
#if defined(SO_REUSEPORT_LB)
    // FreeBSD shares the traffic out only under this name.
    {"reusePort", SOL_SOCKET, SO_REUSEPORT_LB},
#elif defined(SO_REUSEPORT)
    {"reusePort", SOL_SOCKET, SO_REUSEPORT},
#endif
    {"sendBufferSize", SOL_SOCKET, SO_SNDBUF},
    {"ttl", IPPROTO_IP, IP_TTL},
};

template <typename Value>
int set(Socket& socket, const Option& option, Value value) {
  return checked(setsockopt(socket.fd, option.level, option.number, reinterpret_cast<char*>(&value), sizeof value));
}

}  // namespace

int bind(Socket& socket, const Address& address) {
  if (::bind(socket.fd, address.raw(), address.length) < 0) return lastFailure();
  if (address.storage.ss_family == AF_UNIX) socket.path = reinterpret_cast<const sockaddr_un*>(address.raw())->sun_path;
  return 0;
}

int listen(Socket& socket, int backlog) {
  socket.isListening = true;
#ifdef _WIN32
  // Windows may hold a backlog to 200 unless it is negated, as SOMAXCONN_HINT does.
  if (backlog > 200) backlog = -std::min(backlog, 65535);
#endif
  return checked(::listen(socket.fd, backlog));
}

int setOption(Socket& socket, const std::string& name, int value) {
#ifdef _WIN32
  // Windows rebinds a port that is in TIME_WAIT unasked. Its SO_REUSEADDR would take one that is in use.
  if (name == "reuseAddress") return 0;
  // A second between probes is the default.
  if (name == "keepAliveSeconds") return control(socket.fd, SIO_KEEPALIVE_VALS, tcp_keepalive{1, value * 1000ul, 1000});
#endif
  for (const Option& option : kOptions) {
    if (name != option.name) continue;
    if (name != "linger") return set(socket, option, value);
    return set(socket, option, linger{1, static_cast<decltype(linger::l_linger)>(value)});
  }
  // What the system lacks is off already.
  return value == 0 ? 0 : PILFER_ERROR(ENOTSUP);
}

int address(Socket& socket, bool ofPeer, Address& address) {
  return checked((ofPeer ? getpeername : getsockname)(socket.fd, address.raw(), &address.length));
}

}  // namespace pilfer::io
