// One overlapped call, with the memory that it lends to the kernel. Its channel's lock guards it.
#pragma once

#include "../../io.h"
#include "port.h"

namespace pilfer::io {

// Makes a socket that can do overlapped calls, and that child processes do not inherit.
SOCKET newSocket(int family, bool isDatagram);

class Operation final : public port::Packet, public std::enable_shared_from_this<Operation> {
 public:
  explicit Operation(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {}
  ~Operation() override;

  // Exactly one of these is called.
  void receive();
  void accept();
  void connect(const Address& to);
  void send(Bytes bytes);
  // Completes when a send would not block.
  void awaitRoom();
  void fail(int failure) { result = failure; }

  bool isDone() const { return result != kWouldBlock; }
  // Whether it has bytes that the kernel has not taken yet.
  bool isSending() const { return isSend_ && !isDone(); }
  bool hasFilledBuffer() const { return count_ == size_; }
  // Moves out what has been received, as far as it fits, and lowers `result` by as much.
  int moveTo(Bytes into);

  // A count of bytes, or a failure.
  int result = kWouldBlock;
  // A datagram's sender, or where to connect.
  Address address;
  // Closed with the operation, unless it is taken.
  SOCKET accepted = INVALID_SOCKET;

 private:
  void onCompletion() override;
  WSABUF allocate(size_t size);
  void onStart(bool hasSucceeded);
  void readResult();

  const std::shared_ptr<Channel> channel_;
  std::unique_ptr<char[]> buffer_;
  size_t size_ = 0;
  size_t moved_ = 0;
  DWORD count_ = 0;
  DWORD flags_ = 0;
  bool isSend_ = false;
};

}  // namespace pilfer::io
