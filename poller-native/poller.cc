#include "poller.h"

#include <algorithm>
#include <map>
#include <utility>

namespace pilfer {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<int, std::shared_ptr<Poller>> byId;
};

// Never destroyed, like the socket table.
Registry& registry = *new Registry;

}  // namespace

int Poller::create(const std::string& backendName, Owner owner) {
  for (const BackendKind& kind : kBackends) {
    if (backendName != kind.name) continue;
    const auto poller = std::make_shared<Poller>(kind.make(), owner);
    if (const int result = poller->backend_->open(); result < 0) return result;
    std::lock_guard lock(registry.mutex);
    registry.byId[poller->id_] = poller;
    return poller->id_;
  }
  return PILFER_ERROR(EINVAL);
}

std::shared_ptr<Poller> Poller::find(int id) {
  std::lock_guard lock(registry.mutex);
  const auto found = registry.byId.find(id);
  return found == registry.byId.end() ? nullptr : found->second;
}

void Poller::destroyAllOf(Owner owner) {
  std::unique_lock lock(registry.mutex);
  const auto pollers = registry.byId;
  lock.unlock();
  for (const auto& entry : pollers) {
    if (entry.second->owner_ == owner) entry.second->destroy();
  }
}

int Poller::arm(Slot& slot, int interest, Trigger trigger, Token token) {
  if (isDestroyed_) return kStale;
  if (isDraining_) {
    slot.close();
    return kStale;
  }
  if (trigger == Trigger::Edge && !backend_->hasEdges()) return PILFER_ERROR(EINVAL);
  Registration* registration = slot.registrationIn(this);
  const int result = backend_->arm(slot.socket, slot.handle, interest, trigger, registration == nullptr);
  if (result < 0) return result;
  if (registration == nullptr) {
    registration = &slot.registrations.emplace_back();
    registered_++;
  } else if (isShared() && registration->isArmed && registration->token != token) {
    // Its task would otherwise wait for ever.
    reportGone(registration->token);
  }
  *registration = {shared_from_this(), token, trigger, true};
  if (slot.isInTransit && isShared()) slot.owner = id_;
  return 0;
}

void Poller::remove(const Slot& slot, bool isAboutToClose) {
  backend_->remove(slot.socket, isAboutToClose);
  registered_--;
}

int Poller::collect(Report* reports, int capacity) {
  Event events[kMaxEvents];
  // Half the room is kept for notices, which a stream of full batches would otherwise starve.
  const int found = backend_->take(events, std::min(capacity / 2, kMaxEvents));
  int count = 0;
  for (int index = 0; index < found; index++) {
    table::with(events[index].key, [&](Slot& slot) {
      Registration* registration = slot.registrationIn(this);
      if (registration == nullptr || !registration->isArmed) return 0;
      registration->isArmed = registration->trigger != Trigger::Once;
      reports[count++] = {static_cast<double>(registration->token), static_cast<double>(events[index].flags)};
      return 0;
    });
  }
  // After `take`, which consumes the back end's wake-up: whatever is noted from here on raises another.
  if (!isDestroyed_) return count + collectNotices(reports + count, capacity - count);
  // That wake-up may have been meant for a thread that is blocked, too.
  interrupt();
  return kStale;
}

int Poller::collectNotices(Report* reports, int capacity) {
  std::lock_guard lock(mutex_);
  int count = 0;
  if (wakes_ > 0) reports[count++] = {kWakeToken, static_cast<double>(std::exchange(wakes_, 0))};
  for (; count < capacity && !gone_.empty(); gone_.pop_front()) {
    reports[count++] = {static_cast<double>(gone_.front()), kGone};
  }
  if (hasNotices()) backend_->wake();
  return count;
}

// One thread blocks in the back end, and any others wait for it.
void Poller::block(int timeoutMs, const std::atomic<bool>* stop) {
  std::unique_lock lock(mutex_);
  if (hasNotices() || isDestroyed_ || (stop != nullptr && *stop)) return;
  if (hasBlocker_) {
    if (timeoutMs < 0) unblocked_.wait(lock);
    else unblocked_.wait_for(lock, std::chrono::milliseconds(timeoutMs));
    return;
  }
  hasBlocker_ = true;
  lock.unlock();
  backend_->block(timeoutMs);
  lock.lock();
  hasBlocker_ = false;
  unblocked_.notify_all();
}

void Poller::interrupt() {
  std::lock_guard lock(mutex_);
  backend_->wake();
}

void Poller::wake() {
  std::lock_guard lock(mutex_);
  if (!hasNotices()) backend_->wake();
  wakes_++;
}

void Poller::reportGone(Token token) {
  std::lock_guard lock(mutex_);
  if (!hasNotices()) backend_->wake();
  gone_.push_back(token);
}

void Poller::drain() {
  isDraining_ = true;
  table::forEach([&](Slot& slot) {
    const Registration* registration = slot.registrationIn(this);
    if (registration != nullptr && (registration->isArmed || slot.socket.isListening)) slot.close();
  });
}

void Poller::destroy() {
  std::unique_lock lock(registry.mutex);
  registry.byId.erase(id_);
  lock.unlock();
  isDestroyed_ = true;
  const auto forget = [&](Slot& slot) {
    const bool isBorrowedForThis = slot.isBorrowed && slot.registrationIn(this) != nullptr;
    slot.unregister(this);
    if (slot.owner == id_ || isBorrowedForThis) slot.close();
  };
  // A short-lived poller that has been emptied, such as `waitFor` makes, is spared a pass over every socket.
  if (isShared() || registered_ > 0) table::forEach(forget);
  interrupt();
}

}  // namespace pilfer
