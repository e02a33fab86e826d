#include "scanning.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "descriptors.h"

namespace pilfer {

ScanningBackend::~ScanningBackend() {
  if (wakeReader_ < 0) return;
  close(wakeReader_);
  close(wakeWriter_);
}

int ScanningBackend::open() {
  int pair[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | kCreationFlags, 0, pair) < 0) return -errno;
  wakeReader_ = prepared(pair[0]);
  wakeWriter_ = prepared(pair[1]);
  return admits(wakeReader_) ? 0 : kPastLimit;
}

int ScanningBackend::arm(const io::Socket& socket, uint64_t key, int interest, Trigger trigger, bool) {
  if (!admits(socket.fd)) return kPastLimit;
  std::lock_guard lock(mutex_);
  entries_[socket.fd] = {key, interest, trigger};
  refreshBlocker();
  return 0;
}

// A blocked call holds its files open, so until it returns a closed socket would keep its port and take connections.
void ScanningBackend::remove(const io::Socket& socket, bool) {
  std::unique_lock lock(mutex_);
  entries_.erase(socket.fd);
  refreshBlocker();
  blockEnded_.wait(lock, [this, begun = blocksBegun_] { return blocksEnded_ >= begun; });
}

// The lock is held throughout, so no descriptor can be closed and reused between the scan and the report.
int ScanningBackend::take(Event* events, int capacity) {
  std::lock_guard lock(mutex_);
  if (entries_.empty()) return 0;
  std::vector<Probe> found = probes();
  scan(found, 0);
  int count = 0;
  for (const Probe& probe : found) {
    if (probe.flags == 0) continue;
    const auto entry = entries_.find(probe.fd);
    events[count++] = {entry->second.key, probe.flags};
    if (entry->second.trigger == Trigger::Once) entries_.erase(entry);
    lastReported_ = probe.fd;
    if (count == capacity) break;
  }
  return count;
}

void ScanningBackend::block(int timeoutMs) {
  std::unique_lock lock(mutex_);
  std::vector<Probe> watched = probes();
  blockerIsCurrent_ = true;
  blocksBegun_++;
  lock.unlock();

  watched.push_back({wakeReader_, kReadable, 0});
  scan(watched, timeoutMs);
  char wakes[256];
  if (watched.back().flags != 0) recv(wakeReader_, wakes, sizeof wakes, 0);

  lock.lock();
  blockerIsCurrent_ = false;
  blocksEnded_++;
  blockEnded_.notify_all();
}

// If the buffer is full, a wake-up is pending already.
void ScanningBackend::wake() { send(wakeWriter_, "", 1, 0); }

std::vector<Probe> ScanningBackend::probes() const {
  std::vector<Probe> all;
  all.reserve(entries_.size() + 1);
  auto entry = entries_.upper_bound(lastReported_);
  for (; all.size() < entries_.size(); ++entry) {
    if (entry == entries_.end()) entry = entries_.begin();
    all.push_back({entry->first, entry->second.interest, 0});
  }
  return all;
}

void ScanningBackend::refreshBlocker() {
  if (blockerIsCurrent_) wake();
  blockerIsCurrent_ = false;
}

}  // namespace pilfer
