#include <poll.h>

#include "scanning.h"

namespace pilfer {
namespace {

// POSIX has no event for a peer that has shut down only its writing side. There it shows as a read of nothing.
#ifdef POLLRDHUP
constexpr int kPeerShutDown = POLLRDHUP;
#else
constexpr int kPeerShutDown = 0;
#endif

short maskOf(int interest) {
  return static_cast<short>((interest & kReadable ? POLLIN | kPeerShutDown : 0) | (interest & kWritable ? POLLOUT : 0));
}

int flagsOf(int mask) {
  return (mask & POLLIN ? kReadable : 0) | (mask & POLLOUT ? kWritable : 0) |
         (mask & (POLLHUP | kPeerShutDown) ? kHangup : 0) | (mask & (POLLERR | POLLNVAL) ? kError : 0);
}

class Poll final : public ScanningBackend {
  void scan(std::vector<Probe>& probes, int timeoutMs) override {
    std::vector<pollfd> set;
    set.reserve(probes.size());
    for (const Probe& probe : probes) set.push_back({probe.fd, maskOf(probe.interest), 0});
    if (poll(set.data(), set.size(), timeoutMs) <= 0) return;
    for (size_t index = 0; index < set.size(); index++) probes[index].flags = flagsOf(set[index].revents);
  }
};

}  // namespace

std::unique_ptr<Backend> makePoll() { return std::make_unique<Poll>(); }

}  // namespace pilfer
