// I/O for the readiness back ends: non-blocking system calls.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "../io.h"
#include "descriptors.h"

namespace pilfer::io {
namespace {

// So that a count fits in a result.
constexpr size_t kMaxTransfer = 1 << 30;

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

// Calling connect again would tell as much on Linux, but the BSDs refuse it once the attempt has failed.
int outcomeOfConnect(Socket& socket) {
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(socket.fd, SOL_SOCKET, SO_ERROR, &error, &size);
  Address peer;
  socket.isConnecting = error == 0 && address(socket, true, peer) < 0;
  return socket.isConnecting ? kWouldBlock : -error;
}

int keep(Socket& socket, int result) {
  if (result < 0) return result;
  socket.fd = result;
  return 0;
}

}  // namespace

int open(Socket& socket, int family, bool isDatagram) {
  const int type = isDatagram ? SOCK_DGRAM : SOCK_STREAM;
  return keep(socket, checked(prepared(::socket(family, type | kCreationFlags, 0))));
}

int borrow(Socket& socket, int fd) { return keep(socket, fcntl(fd, F_GETFD) < 0 ? -errno : fd); }

// The file goes first: afterwards the name might be someone else's.
void close(Socket& socket) {
  if (!socket.path.empty()) unlink(socket.path.c_str());
  ::close(socket.fd);
}

int shutdown(Socket& socket) { return checked(::shutdown(socket.fd, SHUT_WR)); }

int accept(Socket& listener, Socket& accepted) {
  int result;
  do result = attempt([&] { return acceptPrepared(listener.fd); });
  while (concernsOneConnection(result));
  return keep(accepted, result);
}

// EAGAIN stays an error here: it means that a Unix listener's queue is full, and no event says when there is room.
int connect(Socket& socket, const Address& address) {
  if (socket.isConnecting) return outcomeOfConnect(socket);
  const int result = checked(::connect(socket.fd, address.raw(), address.length));
  socket.isConnecting = result == -EINPROGRESS || result == -EINTR;
  return socket.isConnecting ? kWouldBlock : result;
}

int receive(Socket& socket, Bytes into, Address* from) {
  const size_t size = std::min(into.size, kMaxTransfer);
  return attempt([&] {
    return recvfrom(socket.fd, into.data, size, 0, from ? from->raw() : nullptr, from ? &from->length : nullptr);
  });
}

int send(Socket& socket, Bytes bytes, const Address* to) {
  const size_t size = std::min(bytes.size, kMaxTransfer);
  const int result = attempt([&] {
    return sendto(socket.fd, bytes.data, size, kSendFlags, to ? to->raw() : nullptr, to ? to->length : 0);
  });
  // macOS's word for a connection that is torn down during the call.
  return result == -EPROTOTYPE ? -ECONNRESET : result;
}

}  // namespace pilfer::io
