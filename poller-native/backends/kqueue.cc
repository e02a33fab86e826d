// Arming only notes a change. The next `take` hands the kernel every change, and gets the events, in one call.
//
// There are no edges. A read stops short at urgent data and kqueue does not say so, so an edge could leave bytes unread
// for good; and re-arming, being batched, costs little.
#include <sys/types.h>
// On the BSDs this needs the one above.
#include <fcntl.h>
#include <sys/event.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "../backend.h"

namespace pilfer {
namespace {

using Kevent = struct kevent;
static_assert(sizeof Kevent{}.udata >= sizeof(uint64_t), "A key travels in udata");

// No socket's handle is zero.
constexpr uint64_t kNoKey = 0;
constexpr timespec kNoWait{};

Kevent changeOf(int ident, int filter, int flags, uint64_t key = kNoKey, unsigned filterFlags = 0) {
  Kevent change{};
  EV_SET(&change, ident, filter, flags, filterFlags, 0, reinterpret_cast<decltype(change.udata)>(key));
  return change;
}

int filterOf(int direction) { return direction == kReadable ? EVFILT_READ : EVFILT_WRITE; }
int directionOf(const Kevent& event) { return event.filter == EVFILT_READ ? kReadable : kWritable; }

// EV_EOF can come while bytes are still unread, so the socket is readable too. On the write filter it means only that
// this side can send no more. With either, `fflags` holds the socket's error.
int flagsOf(const Kevent& event) {
  if (event.flags & EV_ERROR) return kError;
  if (!(event.flags & EV_EOF)) return directionOf(event);
  return directionOf(event) | (event.filter == EVFILT_READ ? kHangup : 0) | (event.fflags != 0 ? kError : 0);
}

class Kqueue final : public Backend {
 public:
  ~Kqueue() override {
    if (fd_ >= 0) close(fd_);
  }

  int open() override {
    if ((fd_ = kqueue()) < 0) return -errno;
    // A fork does not inherit the queue, but macOS starts processes without forking.
    fcntl(fd_, F_SETFD, FD_CLOEXEC);
    return apply(changeOf(0, EVFILT_USER, EV_ADD | EV_CLEAR));
  }

  int arm(const io::Socket& socket, uint64_t key, int interest, Trigger trigger, bool) override {
    std::lock_guard lock(mutex_);
    Entry& entry = noteChange(socket.fd);
    entry.key = key;
    entry.wanted = interest;
    entry.isOneShot = trigger == Trigger::Once;
    if (!isTakeDue_) requestTake();
    return 0;
  }

  // Closing deletes the filters, and a change still to be made must not reach the descriptor's next user. Otherwise
  // there is no hurry: a filter that fires brings on the `take` that deletes it first.
  void remove(const io::Socket& socket, bool isAboutToClose) override {
    std::lock_guard lock(mutex_);
    if (isAboutToClose) entries_.erase(socket.fd);
    else noteChange(socket.fd).wanted = 0;
  }

  // The lock is held throughout, so no descriptor is closed between the listing of its change and the call.
  int take(Event* events, int capacity) override {
    std::lock_guard lock(mutex_);
    isTakeDue_ = false;
    listChanges();
    const int room = std::max(capacity - static_cast<int>(found_.size()), 0);
    // A call in which a change fails returns the failures and no events.
    if (!exchange(room)) exchange(room);
    const int count = std::min(capacity, static_cast<int>(found_.size()));
    std::copy_n(found_.begin(), count, events);
    found_.erase(found_.begin(), found_.begin() + count);
    if (!found_.empty()) requestTake();
    return merge(events, count);
  }

  // macOS's poll cannot be relied on to watch a kqueue, so this takes an event and keeps it for `take`.
  void block(int timeoutMs) override {
    const timespec timeout{timeoutMs / 1000, timeoutMs % 1000 * 1'000'000};
    Kevent event;
    if (kevent(fd_, nullptr, 0, &event, 1, timeoutMs < 0 ? nullptr : &timeout) <= 0) return;
    std::lock_guard lock(mutex_);
    keep(event);
    if (isTakeDue_ || !found_.empty()) requestTake();
  }

  void wake() override { apply(changeOf(0, EVFILT_USER, 0, kNoKey, NOTE_TRIGGER)); }
  int descriptor() const override { return fd_; }

 private:
  struct Entry {
    uint64_t key = kNoKey;
    // Both are interests.
    int wanted = 0;
    int inKernel = 0;
    bool isOneShot = false;
    bool isChanged = false;
  };

  int apply(const Kevent& change) { return checked(kevent(fd_, &change, 1, nullptr, 0, &kNoWait)); }

  void requestTake() {
    isTakeDue_ = true;
    wake();
  }

  Entry& noteChange(int fd) {
    Entry& entry = entries_[fd];
    if (!entry.isChanged) changed_.push_back(fd);
    entry.isChanged = true;
    return entry;
  }

  // Adding a filter that exists would keep its old EV_ONESHOT, so it is deleted first.
  void listChanges() {
    for (const int fd : changed_) {
      const auto found = entries_.find(fd);
      if (found == entries_.end() || !found->second.isChanged) continue;
      Entry& entry = found->second;
      const int adding = EV_ADD | (entry.isOneShot ? EV_ONESHOT : 0);
      for (const int direction : {kReadable, kWritable}) {
        if (entry.inKernel & direction) changes_.push_back(changeOf(fd, filterOf(direction), EV_DELETE));
        if (entry.wanted & direction) changes_.push_back(changeOf(fd, filterOf(direction), adding, entry.key));
      }
      entry.inKernel = entry.wanted;
      entry.isChanged = false;
      if (entry.wanted == 0) entries_.erase(found);
    }
    changed_.clear();
  }

  // Returns whether every change was made. A failure for which the list has no room would abandon the later changes.
  bool exchange(int room) {
    const int changeCount = static_cast<int>(changes_.size());
    // One more for the wake-up.
    results_.resize(std::max(room + 1, changeCount));
    const int count = kevent(fd_, changes_.data(), changeCount, results_.data(), results_.size(), &kNoWait);
    changes_.clear();
    for (int index = 0; index < count; index++) keep(results_[index]);
    return count <= 0 || !(results_[0].flags & EV_ERROR);
  }

  // A wake-up has no key. Nor has a deletion, which fails if the descriptor has been closed since.
  void keep(const Kevent& event) {
    const auto key = reinterpret_cast<uint64_t>(event.udata);
    if (key == kNoKey) return;
    found_.push_back({key, flagsOf(event)});
    const auto entry = entries_.find(static_cast<int>(event.ident));
    if (entry != entries_.end() && entry->second.isOneShot) entry->second.inKernel &= ~directionOf(event);
  }

  // Each direction is an event of its own to the kernel.
  static int merge(Event* events, int count) {
    std::sort(events, events + count, [](const Event& a, const Event& b) { return a.key < b.key; });
    int merged = 0;
    for (int index = 0; index < count; index++) {
      if (merged > 0 && events[merged - 1].key == events[index].key) events[merged - 1].flags |= events[index].flags;
      else events[merged++] = events[index];
    }
    return merged;
  }

  int fd_ = -1;
  std::mutex mutex_;
  std::unordered_map<int, Entry> entries_;
  std::vector<int> changed_;
  // Events that the kernel has given up and `take` has not.
  std::vector<Event> found_;
  // Whether a wake-up has been raised for the sake of `changed_` or `found_`.
  bool isTakeDue_ = false;
  // Kept only for their capacity.
  std::vector<Kevent> changes_;
  std::vector<Kevent> results_;
};

}  // namespace

std::unique_ptr<Backend> makeKqueue() { return std::make_unique<Kqueue>(); }

}  // namespace pilfer
