// Every socket in the process. JavaScript holds handles, never descriptors: a handle is a slot's index and generation,
// compared under the slot's lock on each call, so a stale one cannot touch a descriptor that has been reused.
//
// Locks are taken in this order: slot, poller, back end.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "backend.h"
#include "io.h"

namespace pilfer {

class Poller;

// Positive and under 2^53, so JavaScript holds it exactly.
using Handle = int64_t;
// What an event is reported as. It means something only to whoever armed the socket.
using Token = int64_t;
// A thread or a poller, whose end closes what it owns.
using Owner = int;

constexpr Owner kNobody = 0;
Owner newOwner();

struct Registration {
  std::shared_ptr<Poller> poller;
  Token token;
  Trigger trigger;
  // Whoever clears this, under the slot's lock, reports the token. So a one-shot token is reported exactly once.
  bool isArmed;
};

struct Slot {
  std::mutex mutex;
  // Zero while the slot is free.
  Handle handle = 0;
  uint32_t index = 0;
  // Handles pass 2^31 sooner or later. Starting there spares V8 from recompiling all that touches them when they do.
  uint32_t generation = 1 << 10;
  Owner owner = kNobody;
  bool isInTransit = false;
  // The descriptor is the user's to close.
  bool isBorrowed = false;
  io::Socket socket;
  std::vector<Registration> registrations;

  Registration* registrationIn(const Poller* poller);
  void unregister(const Poller* poller);
  // The sender's half of a move. The handle stays good for `adopt`, for arming, and for closing if nobody adopts it.
  void release(Owner keeper);
  // The receiver's half. Returns the new handle, and makes the old one stale.
  Handle adopt(Owner thread);
  // Reports the token of each armed registration that is not edge-triggered, as kGone.
  void close();
};

namespace table {

// Closes the socket if there is no room for it.
Handle insert(io::Socket socket, Owner owner, bool isBorrowed);
Slot* slotOf(Handle handle);
// Visits each open slot, holding its lock.
void forEach(const std::function<void(Slot&)>& visit);

// Calls `use` holding the slot's lock, or returns kStale.
template <typename Use>
int64_t with(Handle handle, Use use) {
  Slot* slot = slotOf(handle);
  if (slot == nullptr) return kStale;
  std::lock_guard lock(slot->mutex);
  if (slot->handle != handle) return kStale;
  return use(*slot);
}

}  // namespace table
}  // namespace pilfer
