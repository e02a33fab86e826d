// The functions that JavaScript sees. `runtime/poller/addon.ts` declares and describes them.
#include "binding.h"
#include "resident.h"
#include "watcher.h"

namespace pilfer {
namespace {

using binding::Text;
using std::string;

thread_local const Owner thisThread = newOwner();
thread_local Address lastSender;

template <typename Use>
int64_t withSocket(Handle handle, Use use) {
  return table::with(handle, [&](Slot& slot) { return use(slot.socket); });
}

template <typename Use>
int64_t withAddress(const string& host, int port, Use use) {
  Address address;
  const int result = address.parse(host, port);
  return result < 0 ? result : use(address);
}

template <typename Use>
int64_t withPoller(int id, Use use) {
  const std::shared_ptr<Poller> poller = Poller::find(id);
  return poller == nullptr ? kStale : use(*poller);
}

Handle keep(int64_t result, io::Socket& socket, bool isBorrowed = false) {
  return result < 0 ? result : table::insert(std::move(socket), thisThread, isBorrowed);
}

Handle open(const string& host, int port, bool isDatagram) {
  io::Socket socket;
  const auto openFor = [&](const Address& address) { return io::open(socket, address.storage.ss_family, isDatagram); };
  return keep(withAddress(host, port, openFor), socket);
}

Handle borrow(int fd) {
  io::Socket socket;
  return keep(io::borrow(socket, fd), socket, true);
}

Handle accept(Handle listener) {
  io::Socket accepted;
  return keep(withSocket(listener, [&](io::Socket& socket) { return io::accept(socket, accepted); }), accepted);
}

template <int (*call)(io::Socket&, const Address&)>
int64_t atAddress(Handle handle, const string& host, int port) {
  return withAddress(host, port, [&](const Address& address) {
    return withSocket(handle, [&](io::Socket& socket) { return call(socket, address); });
  });
}

int64_t listen(Handle handle, int backlog) {
  return withSocket(handle, [&](io::Socket& socket) { return io::listen(socket, backlog); });
}

int64_t receive(Handle handle, io::Bytes into, bool notesSender) {
  Address* from = notesSender ? &(lastSender = {}) : nullptr;
  return withSocket(handle, [&](io::Socket& socket) { return io::receive(socket, into, from); });
}

Text sender() { return lastSender.format(); }

int64_t send(Handle handle, io::Bytes bytes, int64_t offset) {
  if (offset < 0 || static_cast<uint64_t>(offset) > bytes.size) return PILFER_ERROR(EINVAL);
  const io::Bytes rest{bytes.data + offset, bytes.size - static_cast<size_t>(offset)};
  return withSocket(handle, [&](io::Socket& socket) { return io::send(socket, rest, nullptr); });
}

int64_t sendTo(Handle handle, io::Bytes bytes, const string& host, int port) {
  return withAddress(host, port, [&](const Address& to) {
    return withSocket(handle, [&](io::Socket& socket) { return io::send(socket, bytes, &to); });
  });
}

int64_t shutdown(Handle handle) { return withSocket(handle, io::shutdown); }

int64_t setOption(Handle handle, const string& name, int value) {
  return withSocket(handle, [&](io::Socket& socket) { return io::setOption(socket, name, value); });
}

Text address(Handle handle, bool ofPeer) {
  Address found;
  const int64_t result = withSocket(handle, [&](io::Socket& socket) { return io::address(socket, ofPeer, found); });
  return result < 0 ? Text(result) : Text(found.format());
}

int64_t release(Handle handle, Owner keeper) {
  return table::with(handle, [&](Slot& slot) { return slot.release(keeper), 0; });
}

Handle adopt(Handle handle) {
  return table::with(handle, [](Slot& slot) { return slot.adopt(thisThread); });
}

int64_t close(Handle handle) {
  return table::with(handle, [](Slot& slot) { return slot.close(), 0; });
}

Text backends() {
  string names;
  for (const BackendKind& kind : kBackends) names += (names.empty() ? "" : " ") + string(kind.name);
  return names;
}

int64_t createPoller(const string& backend, bool isShared) {
  return Poller::create(backend, isShared ? kNobody : thisThread);
}

int64_t hasEdges(int id) {
  return withPoller(id, [](Poller& poller) { return int{poller.backend().hasEdges()}; });
}

int64_t arm(int id, Handle handle, int interest, int trigger, Token token) {
  if (trigger < 0 || trigger > static_cast<int>(Trigger::Edge)) return PILFER_ERROR(EINVAL);
  return withPoller(id, [&](Poller& poller) {
    return table::with(handle, [&](Slot& slot) { return poller.arm(slot, interest, Trigger(trigger), token); });
  });
}

int64_t disarm(int id, Handle handle) {
  return withPoller(id, [&](Poller& poller) {
    return table::with(handle, [&](Slot& slot) { return slot.unregister(&poller), 0; });
  });
}

int64_t collect(int id, binding::Reports reports) {
  return withPoller(id, [&](Poller& poller) { return poller.collect(reports.data, reports.capacity); });
}

int64_t block(int id, int timeoutMs) {
  return withPoller(id, [&](Poller& poller) { return poller.block(std::max(timeoutMs, 0)), 0; });
}

template <void (Poller::*action)()>
int64_t onPoller(int id) {
  return withPoller(id, [](Poller& poller) { return (poller.*action)(), 0; });
}

int64_t createWatcher(int id, Napi::Function callback) {
  return withPoller(id, [&](Poller& poller) {
    return Watcher::create(callback.Env(), poller.shared_from_this(), callback);
  });
}

int64_t setWatcher(int id, bool isOn, bool holdsLoop) {
  Watcher* watcher = Watcher::find(id);
  return watcher == nullptr ? kStale : (watcher->set(isOn, holdsLoop), 0);
}

int64_t closeWatcher(int id) {
  Watcher* watcher = Watcher::find(id);
  return watcher == nullptr ? kStale : (watcher->close(), 0);
}

void onThreadEnd(void*) {
  table::forEach([](Slot& slot) {
    if (slot.owner == thisThread) slot.close();
  });
  Poller::destroyAllOf(thisThread);
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  using binding::method;
  stayResident();
  const napi_property_descriptor methods[] = {
      method<open>("open"),
      method<borrow>("borrow"),
      method<accept>("accept"),
      method<atAddress<io::bind>>("bind"),
      method<atAddress<io::connect>>("connect"),
      method<listen>("listen"),
      method<receive>("receive"),
      method<sender>("sender"),
      method<send>("send"),
      method<sendTo>("sendTo"),
      method<shutdown>("shutdown"),
      method<setOption>("setOption"),
      method<address>("address"),
      method<release>("release"),
      method<adopt>("adopt"),
      method<close>("close"),
      method<backends>("backends"),
      method<createPoller>("createPoller"),
      method<hasEdges>("hasEdges"),
      method<arm>("arm"),
      method<disarm>("disarm"),
      method<collect>("collect"),
      method<block>("block"),
      method<onPoller<&Poller::wake>>("wake"),
      method<onPoller<&Poller::drain>>("drain"),
      method<onPoller<&Poller::destroy>>("destroyPoller"),
      method<createWatcher>("createWatcher"),
      method<setWatcher>("setWatcher"),
      method<closeWatcher>("closeWatcher"),
  };
  napi_define_properties(env, exports, std::size(methods), methods);
  // Node insists that each hook's argument be different, and a thread can load the addon more than once.
  napi_add_env_cleanup_hook(env, onThreadEnd, static_cast<napi_env>(env));
  return exports;
}

}  // namespace

NODE_API_MODULE(pilfer, initialize)

}  // namespace pilfer
