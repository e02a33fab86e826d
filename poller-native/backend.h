// The contract between Pilfer and an operating system: this class, and the calls in io.h.
//
// An I/O call either finishes now or returns kWouldBlock. The caller then arms the socket, an event follows, and the
// caller repeats the call. Events may be spurious. On a readiness system the event means "try again"; on a completion
// system an operation runs while the caller waits, the event is its completion, and the repeated call collects it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "io.h"

namespace pilfer {

// An interest is made of the first two.
enum Flag : int { kReadable = 1, kWritable = 2, kHangup = 4, kError = 8, kGone = 16 };

enum class Trigger {
  // Reported for as long as the condition holds.
  Level,
  // Reported once, and then silent until it is armed again.
  Once,
  // Reported at each change. Asked only of a back end that `hasEdges`.
  Edge,
};

struct Event {
  uint64_t key;
  int flags;
};

constexpr int kMaxEvents = 256;

// Any thread may call any method, but only one is in `block` at a time.
class Backend {
 public:
  virtual ~Backend() = default;

  // Acquires what the back end needs. Nothing else is called if it fails.
  virtual int open() = 0;
  // Adds or replaces a registration. A condition that already holds is reported.
  virtual int arm(const io::Socket& socket, uint64_t key, int interest, Trigger trigger, bool isNew) = 0;
  virtual void remove(const io::Socket& socket, bool isAboutToClose) = 0;
  // Never blocks. Returns how many events it wrote.
  virtual int take(Event* events, int capacity) = 0;
  // Returns, perhaps early, when `take` may find something. A negative timeout is none.
  virtual void block(int timeoutMs) = 0;
  // Ends the current `block`, or else the next, and makes `descriptor` readable.
  virtual void wake() = 0;
  // One that is readable whenever `block` would return, or -1 if the system has no such thing.
  virtual int descriptor() const { return -1; }
  virtual bool hasEdges() const { return false; }
};

std::unique_ptr<Backend> makeEpoll();
std::unique_ptr<Backend> makeIocp();
std::unique_ptr<Backend> makeKqueue();
std::unique_ptr<Backend> makePoll();
std::unique_ptr<Backend> makeSelect();

struct BackendKind {
  const char* name;
  std::unique_ptr<Backend> (*make)();
};

// Best first.
inline constexpr BackendKind kBackends[] = {
#ifdef _WIN32
    {"iocp", makeIocp},
#else
#ifdef PILFER_KQUEUE
    {"kqueue", makeKqueue},
#else
    {"epoll", makeEpoll},
#endif
    {"poll", makePoll},
    {"select", makeSelect},
#endif
};

}  // namespace pilfer
