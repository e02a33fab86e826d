// Drives the socket table, the poller and a back end from several threads at once, for ThreadSanitizer to watch. It
// cannot do so inside Node, which is not instrumented.
//
//     harness             lists the runs
//     harness BACKEND CASE
//
// The threads' own bookkeeping uses relaxed atomics, so that it orders nothing and hides no race.
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "../../poller-native/poller.h"

#define CHECK(condition) ((condition) ? void() : (fprintf(stderr, "Line %d: %s\n", __LINE__, #condition), abort()))

namespace pilfer::harness {

constexpr int kThreads = 4;
constexpr int kNoTimeout = -1;
constexpr auto kRelaxed = std::memory_order_relaxed;

// Runs `body(0)` to `body(kThreads - 1)` at once.
template <typename Body>
void together(Body body) {
  std::vector<std::thread> threads;
  for (int thread = 0; thread < kThreads; thread++) threads.emplace_back(body, thread);
  for (std::thread& thread : threads) thread.join();
}

struct Connection {
  Handle near;
  Handle far;
};

Connection connect(Owner owner) {
  int fds[2];
  CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds) == 0);
  io::Socket near, far;
  near.fd = fds[0];
  far.fd = fds[1];
  return {table::insert(near, owner, false), table::insert(far, owner, false)};
}

int64_t send(Handle handle, int64_t word) {
  const io::Bytes bytes{reinterpret_cast<char*>(&word), sizeof word};
  return table::with(handle, [&](Slot& slot) { return io::send(slot.socket, bytes, nullptr); });
}

int64_t receive(Handle handle, int64_t& word) {
  const io::Bytes bytes{reinterpret_cast<char*>(&word), sizeof word};
  return table::with(handle, [&](Slot& slot) { return io::receive(slot.socket, bytes, nullptr); });
}

int64_t close(Handle handle) {
  return table::with(handle, [](Slot& slot) { return slot.close(), 0; });
}

// Gives the socket to the poller, as `handOff` does.
int64_t handOff(Poller& poller, Handle handle, Token token) {
  return table::with(handle, [&](Slot& slot) {
    slot.release(kNobody);
    return poller.arm(slot, kReadable, Trigger::Once, token);
  });
}

// What a thread's end does.
void sweep(Owner owner) {
  table::forEach([&](Slot& slot) {
    if (slot.owner == owner) slot.close();
  });
  Poller::destroyAllOf(owner);
}

// Returns false once the poller has been destroyed. The batch is small, so that it is often full.
template <typename OnReport>
bool collect(Poller& poller, OnReport onReport) {
  Report reports[4];
  const int count = poller.collect(reports, std::size(reports));
  for (int index = 0; index < count; index++) onReport(Token(reports[index].token), int(reports[index].flags));
  return count != kStale;
}

template <typename OnReport>
void serve(Poller& poller, OnReport onReport) {
  while (collect(poller, onReport)) poller.block(kNoTimeout);
}

std::shared_ptr<Poller> newPoller(const char* backend, Owner owner = kNobody) {
  const auto poller = Poller::find(Poller::create(backend, owner));
  CHECK(poller != nullptr);
  return poller;
}

// A connection's count is a plain integer: only the hand-off orders one thread's use of it before the next's.
void handOffs(const char* backend) {
  constexpr int kConnections = 8, kExchanges = 300;
  const auto poller = newPoller(backend);
  const Owner owner = newOwner();
  Connection connections[kConnections];
  int64_t counts[kConnections]{};
  std::atomic<int> open{kConnections};
  for (Token token = 0; token < kConnections; token++) {
    connections[token] = connect(owner);
    send(connections[token].far, token * kExchanges);
    CHECK(handOff(*poller, connections[token].near, token) == 0);
  }
  together([&](int) {
    serve(*poller, [&](Token token, int) {
      auto& [near, far] = connections[token];
      const Handle stale = near;
      near = table::with(near, [&](Slot& slot) { return slot.adopt(owner); });
      int64_t word;
      CHECK(receive(stale, word) == kStale);
      CHECK(receive(near, word) == sizeof word && word == token * kExchanges + counts[token]);
      if (++counts[token] == kExchanges) return open.fetch_sub(1, kRelaxed) == 1 ? poller->destroy() : void();
      const Handle peer = far;
      CHECK(handOff(*poller, near, token) == 0);
      send(peer, word + 1);
    });
  });
  CHECK(open == 0);
  sweep(owner);
}

// Each thread closes sockets that another is using, so their descriptors and slots are reused under its hands.
void closesAndReuse(const char* backend) {
  constexpr int kRounds = 400;
  const auto poller = newPoller(backend);
  std::atomic<Handle> latest[kThreads]{};
  std::vector<std::atomic<int>> unreported(kThreads * kRounds);
  const auto onReport = [&](Token token, int) { unreported[token].fetch_sub(1, kRelaxed); };
  together([&](int thread) {
    const Owner owner = newOwner();
    for (Token token = thread * kRounds; token < (thread + 1) * kRounds; token++) {
      const auto [near, far] = connect(owner);
      latest[thread].store(near, kRelaxed);
      if (handOff(*poller, near, token) == 0) unreported[token].fetch_add(1, kRelaxed);
      send(far, near);
      const Handle other = latest[(thread + 1) % kThreads].load(kRelaxed);
      if (int64_t word; receive(other, word) > 0) CHECK(word == other);
      if (token % 2 == 0) close(other);
      if (token % 3 == 0) poller->block(0);
      collect(*poller, onReport);
      close(near);
      close(far);
    }
  });
  for (size_t left = unreported.size(); left > 0; left--) collect(*poller, onReport);
  for (const auto& count : unreported) CHECK(count == 0);
  poller->destroy();
}

// Half of the threads wake the poller, and the others must hear of every call.
void wakes(const char* backend) {
  constexpr int kWakes = 2000;
  const auto poller = newPoller(backend);
  std::atomic<int> unheard{kThreads / 2 * kWakes};
  together([&](int thread) {
    for (int left = kWakes; thread % 2 == 0 && left > 0; left--) poller->wake(), std::this_thread::yield();
    serve(*poller, [&](Token token, int calls) {
      CHECK(token == kWakeToken);
      if (unheard.fetch_sub(calls, kRelaxed) == calls) poller->destroy();
    });
  });
  CHECK(unheard == 0);
}

// One thread ends the poller while a second blocks in it, a third polls it, and a fourth hands it sockets.
void endings(const char* backend) {
  for (int round = 0; round < 150; round++) {
    const auto poller = newPoller(backend);
    together([&](int thread) {
      const auto ignore = [](Token, int) {};
      if (thread == 0) return serve(*poller, ignore);
      if (thread == 1) {
        while (collect(*poller, ignore)) std::this_thread::yield();
      } else if (thread == 2) {
        const Owner owner = newOwner();
        for (Token token = 0; token < 8; token++) {
          const Handle handle = connect(owner).near;
          if (handOff(*poller, handle, token) < 0) close(handle);
        }
        sweep(owner);
      } else {
        if (round % 2 == 0) poller->drain();
        poller->destroy();
      }
    });
  }
}

// The table grows by several chunks while threads look sockets up, arm them in pollers of their own, and end.
void growthAndSweeps(const char* backend) {
  constexpr int kSockets = 200;
  together([&](int) {
    for (int life = 0; life < 3; life++) {
      const Owner owner = newOwner();
      const auto poller = newPoller(backend, owner);
      const auto [near, far] = connect(owner);
      const auto arm = [&](Slot& slot) { return poller->arm(slot, kReadable, Trigger::Level, life); };
      CHECK(table::with(near, arm) == 0);
      send(far, 0);
      for (int count = 0; count < kSockets; count++) {
        io::Socket borrowed;
        CHECK(io::borrow(borrowed, STDERR_FILENO) == 0 && table::insert(borrowed, owner, true) > 0);
        int reports = 0;
        collect(*poller, [&](Token token, int) { reports += token == life; });
        CHECK(reports == 1);
      }
      sweep(owner);
      CHECK(send(far, 0) == kStale);
    }
  });
}

// Shows that the sanitizer is watching: these threads use a slot without its lock.
void plantedRace(const char*) {
  const Owner owner = newOwner();
  const Handle handle = connect(owner).near;
  together([&](int) { table::slotOf(handle)->release(owner); });
  sweep(owner);
}

struct Case {
  const char* name;
  void (*run)(const char* backend);
};

constexpr Case kCases[] = {
    {"hand-offs", handOffs}, {"closes-and-reuse", closesAndReuse},   {"wakes", wakes},
    {"endings", endings},    {"growth-and-sweeps", growthAndSweeps}, {"planted-race", plantedRace},
};

auto openDescriptors() { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); }

}  // namespace pilfer::harness

int main(int argc, char** argv) {
  using namespace pilfer::harness;
  const auto before = openDescriptors();
  for (const Case& each : kCases) {
    if (argc == 3 && std::string(argv[2]) == each.name) {
      each.run(argv[1]);
      CHECK(openDescriptors() == before);
      return 0;
    }
    if (argc > 1) continue;
    for (const pilfer::BackendKind& kind : pilfer::kBackends) printf("%s %s\n", kind.name, each.name);
  }
  return argc > 1;
}
