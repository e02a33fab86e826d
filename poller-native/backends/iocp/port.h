// The process's one completion port, and the thread that empties it.
//
// A socket belongs to its first port for life, yet it moves between threads and pollers. So no poller has a port of its
// own: completions arrive here, and are passed on to whichever pollers are watching the socket by then.
#pragma once

#include <functional>
#include <memory>

#include "../../sockets.h"

namespace pilfer::port {

// What the kernel reads and writes until it has completed a call.
struct Packet : OVERLAPPED {
  Packet() : OVERLAPPED{} {}
  virtual ~Packet() = default;
  // Called on the port's thread.
  virtual void onCompletion() = 0;

  // Set while a completion is due, so that closing a socket frees nothing that the kernel may still write to.
  std::shared_ptr<Packet> self;
};

int attach(SOCKET socket);
// Calls `action` on the port's thread, a minute from now.
void inAMinute(std::function<void()> action);

}  // namespace pilfer::port
