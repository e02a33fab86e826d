// What poll and select have in common: the kernel remembers nothing, so the set is kept here and passed on each call.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <vector>

#include "../backend.h"

namespace pilfer {

struct Probe {
  int fd;
  int interest;
  int flags;
};

class ScanningBackend : public Backend {
 public:
  ~ScanningBackend() override;

  int open() final;
  int arm(const io::Socket& socket, uint64_t key, int interest, Trigger trigger, bool isNew) final;
  void remove(const io::Socket& socket, bool isAboutToClose) final;
  int take(Event* events, int capacity) final;
  void block(int timeoutMs) final;
  void wake() final;

 protected:
  // Waits until some probe is ready, and fills in the `flags` of those that are. It may run on two threads at once.
  virtual void scan(std::vector<Probe>& probes, int timeoutMs) = 0;
  virtual bool admits(int /* fd */) const { return true; }

 private:
  struct Entry {
    uint64_t key;
    int interest;
    Trigger trigger;
  };

  std::vector<Probe> probes() const;
  void refreshBlocker();

  std::mutex mutex_;
  std::map<int, Entry> entries_;
  // A scan starts after the last descriptor reported, so that full batches do not starve the high numbers.
  int lastReported_ = -1;
  bool blockerIsCurrent_ = false;
  // Blocking scans begun and ended, which differ while one is under way.
  uint64_t blocksBegun_ = 0;
  uint64_t blocksEnded_ = 0;
  std::condition_variable blockEnded_;
  int wakeReader_ = -1;
  int wakeWriter_ = -1;
};

}  // namespace pilfer
