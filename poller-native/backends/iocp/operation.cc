#include "operation.h"

#include <algorithm>
#include <cstring>

#include "channel.h"

namespace pilfer::io {
namespace {

// Every idle connection holds this much. What follows it is read straight into the caller's buffer.
constexpr size_t kStreamBytes = 2048;
constexpr size_t kDatagramBytes = 65536;
// AcceptEx asks for 16 bytes more than an address takes.
constexpr DWORD kAddressBytes = sizeof(sockaddr_storage) + 16;

// Winsock has no overlapped wait for room. This is the request to its driver that lies beneath `select`, which libuv
// and mio make too.
constexpr DWORD kAfdPoll = 0x12024;
enum AfdEvent : ULONG { kAfdSend = 0x04, kAfdAbort = 0x10, kAfdLocalClose = 0x20 };

struct AfdPoll {
  int64_t timeout;
  ULONG socketCount;
  ULONG isExclusive;
  SOCKET socket;
  ULONG events;
  LONG status;
};

// Returns null on failure.
template <typename Function>
Function extension(SOCKET socket, GUID id) {
  Function found = nullptr;
  DWORD size;
  WSAIoctl(socket, SIO_GET_EXTENSION_FUNCTION_POINTER, &id, sizeof id, &found, sizeof found, &size, nullptr, nullptr);
  return found;
}

}  // namespace

SOCKET newSocket(int family, bool isDatagram) {
  const DWORD flags = WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT;
  return WSASocketW(family, isDatagram ? SOCK_DGRAM : SOCK_STREAM, 0, nullptr, 0, flags);
}

Operation::~Operation() {
  if (accepted != INVALID_SOCKET) closesocket(accepted);
}

void Operation::receive() {
  const SOCKET fd = channel_->fd;
  WSABUF into = allocate(channel_->isDatagram ? kDatagramBytes : kStreamBytes);
  if (!channel_->isDatagram) return onStart(WSARecv(fd, &into, 1, nullptr, &flags_, this, nullptr) == 0);
  onStart(WSARecvFrom(fd, &into, 1, nullptr, &flags_, address.raw(), &address.length, this, nullptr) == 0);
}

void Operation::accept() {
  const SOCKET fd = channel_->fd;
  char* addresses = allocate(2 * kAddressBytes).buf;
  const auto acceptEx = extension<LPFN_ACCEPTEX>(fd, WSAID_ACCEPTEX);
  if (acceptEx == nullptr || (accepted = newSocket(channel_->family, false)) == INVALID_SOCKET) return onStart(false);
  onStart(acceptEx(fd, accepted, addresses, 0, kAddressBytes, kAddressBytes, &count_, this));
}

void Operation::connect(const Address& to) {
  const SOCKET fd = channel_->fd;
  address = to;
  // ConnectEx does not choose a local address by itself.
  Address any;
  any.storage.ss_family = to.storage.ss_family;
  const auto connectEx = extension<LPFN_CONNECTEX>(fd, WSAID_CONNECTEX);
  if (connectEx == nullptr || ::bind(fd, any.raw(), to.length) != 0) return onStart(false);
  onStart(connectEx(fd, address.raw(), address.length, nullptr, 0, &count_, this));
}

void Operation::send(Bytes bytes) {
  WSABUF copy = allocate(bytes.size);
  std::memcpy(copy.buf, bytes.data, bytes.size);
  isSend_ = true;
  onStart(WSASend(channel_->fd, &copy, 1, nullptr, 0, this, nullptr) == 0);
}

void Operation::awaitRoom() {
  const AfdPoll request{INT64_MAX, 1, FALSE, channel_->fd, kAfdSend | kAfdAbort | kAfdLocalClose, 0};
  void* copy = std::memcpy(allocate(sizeof request).buf, &request, sizeof request);
  onStart(DeviceIoControl(channel_->handle(), kAfdPoll, copy, sizeof request, copy, sizeof request, nullptr, this));
}

int Operation::moveTo(Bytes into) {
  const int count = static_cast<int>(std::min<size_t>(into.size, result));
  std::copy_n(buffer_.get() + moved_, count, into.data);
  moved_ += count;
  result -= count;
  return count;
}

WSABUF Operation::allocate(size_t size) {
  buffer_.reset(new char[size_ = size]);
  return {static_cast<ULONG>(size), buffer_.get()};
}

// A call that succeeds at once still posts a completion, but its result need not wait for that. One that fails at once
// posts none.
void Operation::onStart(bool hasSucceeded) {
  if (!hasSucceeded && WSAGetLastError() != WSA_IO_PENDING) return fail(lastFailure());
  self = shared_from_this();
  if (hasSucceeded) readResult();
}

void Operation::onCompletion() {
  std::lock_guard lock(channel_->mutex);
  if (isDone() || channel_->fd == INVALID_SOCKET) return;
  readResult();
  channel_->onCompletion();
}

void Operation::readResult() {
  const bool hasSucceeded = WSAGetOverlappedResult(channel_->fd, this, &count_, FALSE, &flags_);
  result = hasSucceeded ? static_cast<int>(count_) : lastFailure();
}

}  // namespace pilfer::io
