#include "table.h"

#include <algorithm>
#include <atomic>

#include "poller.h"

namespace pilfer {
namespace {

constexpr int kIndexBits = 21;
constexpr uint32_t kMaxSlots = 1 << kIndexBits;
constexpr uint32_t kChunkSlots = 256;

// Chunks are never moved or freed, so finding a slot takes no lock.
struct Table {
  std::atomic<Slot*> chunks[kMaxSlots / kChunkSlots]{};
  std::atomic<uint32_t> size{0};
  std::mutex mutex;
  std::vector<Slot*> spare;
};

// Never destroyed: other threads may still be running while the process exits.
Table& all = *new Table;

Slot& slotAt(uint32_t index) { return all.chunks[index / kChunkSlots].load()[index % kChunkSlots]; }

Slot* allocate() {
  std::lock_guard lock(all.mutex);
  if (!all.spare.empty()) {
    Slot* slot = all.spare.back();
    all.spare.pop_back();
    return slot;
  }
  const uint32_t index = all.size;
  if (index == kMaxSlots) return nullptr;
  if (index % kChunkSlots == 0) all.chunks[index / kChunkSlots] = new Slot[kChunkSlots];
  slotAt(index).index = index;
  all.size++;
  return &slotAt(index);
}

void withdraw(const Slot& slot, const Registration& registration, bool isAboutToClose) {
  registration.poller->remove(slot, isAboutToClose);
  // Nobody waits on an edge-triggered registration but the thread that is withdrawing it.
  if (registration.isArmed && registration.trigger != Trigger::Edge) registration.poller->reportGone(registration.token);
}

template <typename Predicate>
void eraseIf(std::vector<Registration>& registrations, Predicate predicate) {
  registrations.erase(std::remove_if(registrations.begin(), registrations.end(), predicate), registrations.end());
}

}  // namespace

Owner newOwner() {
  static std::atomic<Owner> last{kNobody};
  return ++last;
}

Registration* Slot::registrationIn(const Poller* poller) {
  for (Registration& registration : registrations) {
    if (registration.poller.get() == poller) return &registration;
  }
  return nullptr;
}

void Slot::unregister(const Poller* poller) {
  eraseIf(registrations, [&](const Registration& registration) {
    if (registration.poller.get() != poller) return false;
    registration.poller->remove(*this, false);
    return true;
  });
}

// A shared poller's spent registration stays, since re-arming it costs far less than adding it again.
void Slot::release(Owner keeper) {
  eraseIf(registrations, [&](const Registration& registration) {
    if (registration.poller->isShared() && !registration.isArmed) return false;
    withdraw(*this, registration, false);
    return true;
  });
  owner = keeper;
  isInTransit = true;
}

Handle Slot::adopt(Owner thread) {
  release(thread);
  isInTransit = false;
  if (++generation == 0) generation = 1;
  return handle = Handle{generation} << kIndexBits | index;
}

void Slot::close() {
  for (const Registration& registration : registrations) withdraw(*this, registration, !isBorrowed);
  registrations.clear();
  if (!isBorrowed) io::close(socket);
  handle = 0;
  std::lock_guard lock(all.mutex);
  all.spare.push_back(this);
}

namespace table {

Handle insert(io::Socket socket, Owner owner, bool isBorrowed) {
  Slot* slot = allocate();
  if (slot == nullptr) {
    if (!isBorrowed) io::close(socket);
    return PILFER_ERROR(EMFILE);
  }
  std::lock_guard lock(slot->mutex);
  slot->socket = std::move(socket);
  slot->isBorrowed = isBorrowed;
  return slot->adopt(owner);
}

Slot* slotOf(Handle handle) {
  const uint32_t index = handle & (kMaxSlots - 1);
  return handle > 0 && index < all.size ? &slotAt(index) : nullptr;
}

void forEach(const std::function<void(Slot&)>& visit) {
  for (uint32_t index = 0; index < all.size; index++) {
    Slot& slot = slotAt(index);
    std::lock_guard lock(slot.mutex);
    if (slot.handle != 0) visit(slot);
  }
}

}  // namespace table
}  // namespace pilfer
