// I/O for Windows. A call first collects its direction's overlapped operation, if there is one. Otherwise it tries the
// non-blocking form, which needs no copy and no second thread, and it is waiting that is done by an operation.
#include <algorithm>
#include <utility>

#include "channel.h"

namespace pilfer::io {
namespace {

// Windows takes all of a send or none, however large, so sending less at a time is what bounds its buffer.
constexpr size_t kMaxSend = 64 * 1024;
constexpr size_t kMaxReceive = 1 << 30;

int attempted(int returned) {
  return returned < 0 && WSAGetLastError() == WSAEWOULDBLOCK ? kWouldBlock : checked(returned);
}

// Closes `fd` on failure.
int keep(Socket& socket, SOCKET fd, int family, bool isDatagram) {
  u_long on = 1;
  const int result = ioctlsocket(fd, FIONBIO, &on) == 0 ? port::attach(fd) : lastFailure();
  if (result < 0) return closesocket(fd), result;
  socket.fd = fd;
  socket.channel = std::make_shared<Channel>(fd, family, isDatagram);
  return 0;
}

// Frees the direction, unless its operation is still in flight.
int collect(std::shared_ptr<Operation>& operation) {
  if (operation == nullptr) return 0;
  return operation->isDone() ? std::exchange(operation, nullptr)->result : kWouldBlock;
}

// Elsewhere, the address that stands for all of this machine's is also a way to reach it.
Address reachable(Address address) {
  auto& v4 = reinterpret_cast<sockaddr_in&>(address.storage);
  auto& v6 = reinterpret_cast<sockaddr_in6&>(address.storage);
  if (v4.sin_family == AF_INET && v4.sin_addr.s_addr == INADDR_ANY) v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (v6.sin6_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&v6.sin6_addr)) v6.sin6_addr = in6addr_loopback;
  return address;
}

bool isLoopback(const Address& address) {
  const auto& v4 = reinterpret_cast<const sockaddr_in&>(address.storage);
  const auto& v6 = reinterpret_cast<const sockaddr_in6&>(address.storage);
  return v4.sin_family == AF_INET ? ntohl(v4.sin_addr.s_addr) >> 24 == 127 : IN6_IS_ADDR_LOOPBACK(&v6.sin6_addr);
}

void startConnect(Channel& channel, const Address& to) {
  // Windows answers a refusal by trying again for seconds, which `localhost` would pay for each address that it tries.
  const TCP_INITIAL_RTO_PARAMETERS once{TCP_INITIAL_RTO_DEFAULT_RTT, TCP_INITIAL_RTO_NO_SYN_RETRANSMISSIONS};
  if (isLoopback(to)) control(channel.fd, SIO_TCP_INITIAL_RTO, once);
  channel.newOutput().connect(to);
}

int acceptOne(Channel& listener, SOCKET& fd) {
  const std::shared_ptr<Operation> operation = listener.input;
  if (const int result = collect(listener.input); result < 0) return result;
  if (operation == nullptr) {
    if ((fd = ::accept(listener.fd, nullptr, nullptr)) == INVALID_SOCKET) return attempted(SOCKET_ERROR);
    SetHandleInformation(reinterpret_cast<HANDLE>(fd), HANDLE_FLAG_INHERIT, 0);
    return 0;
  }
  // This gives it its addresses and the listener's options.
  const auto* context = reinterpret_cast<const char*>(&listener.fd);
  if (setsockopt(operation->accepted, SOL_SOCKET, SO_UPDATE_ACCEPT_CONTEXT, context, sizeof(SOCKET)) != 0) {
    return UV_ECONNRESET;
  }
  fd = std::exchange(operation->accepted, INVALID_SOCKET);
  return 0;
}

int receiveNow(Channel& channel, Bytes into, Address* from) {
  const int size = static_cast<int>(std::min(into.size, kMaxReceive));
  if (from == nullptr) return attempted(recv(channel.fd, into.data, size, 0));
  return attempted(recvfrom(channel.fd, into.data, size, 0, from->raw(), &from->length));
}

int sendNow(Channel& channel, Bytes bytes, const Address* to) {
  const int size = static_cast<int>(std::min(bytes.size, kMaxSend));
  if (to == nullptr) return attempted(::send(channel.fd, bytes.data, size, 0));
  if (bytes.size >= kMaxSend) return UV_EMSGSIZE;
  return attempted(sendto(channel.fd, bytes.data, size, 0, reachable(*to).raw(), to->length));
}

}  // namespace

int open(Socket& socket, int family, bool isDatagram) {
  if (family == AF_UNIX) return UV_ENOTSUP;
  const SOCKET fd = newSocket(family, isDatagram);
  if (fd == INVALID_SOCKET) return lastFailure();
  // Or a datagram that finds nobody listening would fail a later receive.
  if (isDatagram) control(fd, SIO_UDP_CONNRESET, BOOL{FALSE});
  const int result = keep(socket, fd, family, isDatagram);
  // The default elsewhere, without which an IPv4-mapped address cannot be reached.
  if (result == 0 && family == AF_INET6) setOption(socket, "ipv6Only", 0);
  return result;
}

// Node's descriptors are the C library's files, and none of them is a socket.
int borrow(Socket&, int) { return UV_ENOTSUP; }

void close(Socket& socket) {
  const std::shared_ptr<Channel> channel = std::move(socket.channel);
  std::unique_lock lock(channel->mutex);
  // An operation holds its socket open until it completes, and the port must be free when this returns.
  if (socket.isListening || channel->isDatagram) channel->cancelInput(lock);
  channel->close();
}

int shutdown(Socket& socket) {
  std::lock_guard lock(socket.channel->mutex);
  return socket.channel->shutdown();
}

int accept(Socket& listener, Socket& accepted) {
  std::lock_guard lock(listener.channel->mutex);
  SOCKET fd = INVALID_SOCKET;
  int result;
  // A connection that was reset while it waited is no failure of the listener's.
  do result = acceptOne(*listener.channel, fd);
  while (result == UV_ECONNRESET);
  return result < 0 ? result : keep(accepted, fd, listener.channel->family, false);
}

int connect(Socket& socket, const Address& address) {
  Channel& channel = *socket.channel;
  std::lock_guard lock(channel.mutex);
  if (!socket.isConnecting) startConnect(channel, reachable(address));
  const int result = collect(channel.output);
  socket.isConnecting = result == kWouldBlock;
  return result < 0 ? result : checked(setsockopt(channel.fd, SOL_SOCKET, SO_UPDATE_CONNECT_CONTEXT, nullptr, 0));
}

int receive(Socket& socket, Bytes into, Address* from) {
  Channel& channel = *socket.channel;
  std::lock_guard lock(channel.mutex);
  if (channel.input == nullptr) return receiveNow(channel, into, from);
  Operation& operation = *channel.input;
  if (from != nullptr && operation.isDone()) *from = operation.address;
  if (operation.result <= 0) return collect(channel.input);
  const bool mayBeMore = !channel.isDatagram && operation.hasFilledBuffer();
  const int count = operation.moveTo(into);
  if (operation.result == 0 || channel.isDatagram) channel.input = nullptr;
  if (!mayBeMore || static_cast<size_t>(count) == into.size) return count;
  const int more = receiveNow(channel, {into.data + count, into.size - count}, nullptr);
  if (more < 0 && more != kWouldBlock) channel.newInput().fail(more);
  return count + std::max(more, 0);
}

// Bytes that go into an overlapped send count as sent, so that a write which is cancelled knows where it stands. The
// last byte never does: then no write is finished until the kernel has all of it, and ending the process loses none.
int send(Socket& socket, Bytes bytes, const Address* to) {
  Channel& channel = *socket.channel;
  std::lock_guard lock(channel.mutex);
  if (channel.isShuttingDown()) return UV_EPIPE;
  if (const int earlier = collect(channel.output); earlier < 0) return earlier;
  if (const int result = sendNow(channel, bytes, to); result != kWouldBlock) return result;
  const size_t count = channel.isDatagram || bytes.size == 0 ? 0 : std::min(bytes.size - 1, kMaxSend);
  if (count > 0) channel.newOutput().send({bytes.data, count});
  else channel.newOutput().awaitRoom();
  if (channel.output->isDone() && channel.output->result < 0) return collect(channel.output);
  return count > 0 ? static_cast<int>(count) : kWouldBlock;
}

}  // namespace pilfer::io
