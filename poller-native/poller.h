// A back end, plus what every back end needs: tokens, wake-ups and closing. Any thread may call any method.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>

#include "table.h"

namespace pilfer {

// Doubles, because JavaScript reads them from a Float64Array.
struct Report {
  double token;
  double flags;
};

// Reported after `wake`, with the number of calls in place of flags.
constexpr Token kWakeToken = -1;

class Poller : public std::enable_shared_from_this<Poller> {
 public:
  // Returns the new poller's id. One that a runtime's workers share is owned by kNobody.
  static int create(const std::string& backendName, Owner owner);
  static std::shared_ptr<Poller> find(int id);
  static void destroyAllOf(Owner owner);

  Poller(std::unique_ptr<Backend> backend, Owner owner) : backend_(std::move(backend)), owner_(owner) {}

  Backend& backend() { return *backend_; }
  bool isShared() const { return owner_ == kNobody; }

  // Call these two with the slot's lock held.
  int arm(Slot& slot, int interest, Trigger trigger, Token token);
  void remove(const Slot& slot, bool isAboutToClose);
  // Never blocks. Returns how many reports it wrote, or kStale once the poller has been destroyed.
  int collect(Report* reports, int capacity);
  // Returns, perhaps early, when `collect` may find something, or when `interrupt` follows the setting of `stop`.
  void block(int timeoutMs, const std::atomic<bool>* stop = nullptr);
  void interrupt();
  void wake();
  void reportGone(Token token);
  // Closes its listeners and its armed sockets, and any that are armed later.
  void drain();
  // Forgets its registrations and closes the sockets left in its keeping.
  void destroy();

 private:
  int collectNotices(Report* reports, int capacity);
  bool hasNotices() const { return wakes_ > 0 || !gone_.empty(); }

  const std::unique_ptr<Backend> backend_;
  const Owner owner_;
  const Owner id_ = newOwner();
  // Each is set before a sweep of the table and read under a slot's lock, so no `arm` slips past the sweep.
  std::atomic<bool> isDraining_{false};
  std::atomic<bool> isDestroyed_{false};
  std::atomic<int> registered_{0};

  std::mutex mutex_;
  std::condition_variable unblocked_;
  bool hasBlocker_ = false;
  uint64_t wakes_ = 0;
  std::deque<Token> gone_;
};

}  // namespace pilfer
