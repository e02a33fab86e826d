// The I/O half of the contract in backend.h. What all systems do alike is in io.cc, and the rest is in
// readiness-io.cc or completion-io.cc, whichever is linked.
//
// The socket's lock is held during each call. None blocks, and none keeps a pointer to the caller's bytes: a completion
// system gives the kernel buffers of its own.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "address.h"
#include "result.h"

namespace pilfer::io {

class Channel;

struct Socket {
  Descriptor fd = kNoDescriptor;
  bool isConnecting = false;
  bool isListening = false;
  // The file that binding created, which closing removes.
  std::string path;
#ifdef _WIN32
  std::shared_ptr<Channel> channel;
#endif
};

struct Bytes {
  char* data;
  size_t size;
};

int open(Socket& socket, int family, bool isDatagram);
int borrow(Socket& socket, int fd);
void close(Socket& socket);

int bind(Socket& socket, const Address& address);
int listen(Socket& socket, int backlog);
int shutdown(Socket& socket);
int setOption(Socket& socket, const std::string& name, int value);
int address(Socket& socket, bool ofPeer, Address& address);

// These four may return kWouldBlock.
int accept(Socket& listener, Socket& accepted);
int connect(Socket& socket, const Address& address);
int receive(Socket& socket, Bytes into, Address* from);
int send(Socket& socket, Bytes bytes, const Address* to);

}  // namespace pilfer::io
