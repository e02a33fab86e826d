// select cannot tell a hang-up or an error from readiness: both show as readable or writable, and the next call says.
#include <fcntl.h>
#include <sys/select.h>

#include <algorithm>
#include <cerrno>

#include "scanning.h"

namespace pilfer {
namespace {

class Select final : public ScanningBackend {
  // FD_SET would write past the end of the set.
  bool admits(int fd) const override { return fd < FD_SETSIZE; }

  void scan(std::vector<Probe>& probes, int timeoutMs) override {
    fd_set readers, writers;
    FD_ZERO(&readers);
    FD_ZERO(&writers);
    int highest = -1;
    for (const Probe& probe : probes) {
      if (probe.interest & kReadable) FD_SET(probe.fd, &readers);
      if (probe.interest & kWritable) FD_SET(probe.fd, &writers);
      highest = std::max(highest, probe.fd);
    }
    timeval timeout{timeoutMs / 1000, timeoutMs % 1000 * 1000};
    if (select(highest + 1, &readers, &writers, nullptr, timeoutMs < 0 ? nullptr : &timeout) < 0) {
      if (errno == EBADF) markClosed(probes);
      return;
    }
    for (Probe& probe : probes) {
      probe.flags = (FD_ISSET(probe.fd, &readers) ? kReadable : 0) | (FD_ISSET(probe.fd, &writers) ? kWritable : 0);
    }
  }

  // One closed descriptor fails the whole call, which does not say which it was.
  static void markClosed(std::vector<Probe>& probes) {
    for (Probe& probe : probes) probe.flags = fcntl(probe.fd, F_GETFD) < 0 ? kError : 0;
  }
};

}  // namespace

std::unique_ptr<Backend> makeSelect() { return std::make_unique<Select>(); }

}  // namespace pilfer
