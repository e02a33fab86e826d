#include "watcher.h"

#include <map>
#include <utility>

#ifdef __linux__
#include <sys/epoll.h>
#endif

namespace pilfer {
namespace {

// A pointer, freed with the thread's last watcher: MinGW runs a thread_local's destructor after freeing its storage.
thread_local std::map<int, Watcher*>* watchers = nullptr;

template <typename UvHandle>
Watcher* watcherOf(UvHandle* handle) {
  return static_cast<Watcher*>(handle->data);
}

}  // namespace

int Watcher::create(napi_env env, std::shared_ptr<Poller> poller, napi_value callback) {
  auto* watcher = new Watcher(env, std::move(poller));
  if (const int result = watcher->attach(); result < 0) {
    delete watcher;
    return result;
  }
  napi_value name;
  napi_create_string_utf8(env, "PilferPoller", NAPI_AUTO_LENGTH, &name);
  napi_create_reference(env, callback, 1, &watcher->callback_);
  napi_async_init(env, callback, name, &watcher->context_);
  const auto onThreadEnd = [](napi_async_cleanup_hook_handle, void* self) { static_cast<Watcher*>(self)->close(); };
  napi_add_async_cleanup_hook(env, onThreadEnd, watcher, &watcher->cleanup_);
  if (watchers == nullptr) watchers = new std::map<int, Watcher*>;
  watchers->emplace(watcher->id_, watcher);
  return watcher->id_;
}

Watcher* Watcher::find(int id) {
  if (watchers == nullptr) return nullptr;
  const auto found = watchers->find(id);
  return found == watchers->end() ? nullptr : found->second;
}

int Watcher::attach() {
  uv_loop_t* loop;
  napi_get_uv_event_loop(env_, &loop);
  const auto onAsync = [](uv_async_t* async) {
    watcherOf(async)->isListening_ = false;
    watcherOf(async)->onSignal();
  };
  const int result =
      descriptor_ >= 0 ? uv_poll_init(loop, &uv_.poll, descriptor_) : uv_async_init(loop, &uv_.async, onAsync);
  if (result < 0) return result;
  uv_.handle.data = this;
  uv_unref(&uv_.handle);
  if (descriptor_ < 0) {
    uv_sem_init(&requests_, 0);
    helper_ = std::thread(&Watcher::runHelper, this);
  }
  return 0;
}

void Watcher::set(bool isOn, bool holdsLoop) {
  isOn_ = isOn;
  (holdsLoop ? uv_ref : uv_unref)(&uv_.handle);
  listen();
}

void Watcher::close() {
  if (isClosing_.exchange(true)) return;
  isOn_ = false;
  watchers->erase(id_);
  if (watchers->empty()) delete std::exchange(watchers, nullptr);
  if (helper_.joinable()) {
    uv_sem_post(&requests_);
    poller_->interrupt();
    helper_.join();
    uv_sem_destroy(&requests_);
  }
  uv_close(&uv_.handle, [](uv_handle_t* handle) {
    const std::unique_ptr<Watcher> watcher(watcherOf(handle));
    napi_async_destroy(watcher->env_, watcher->context_);
    napi_delete_reference(watcher->env_, watcher->callback_);
    napi_remove_async_cleanup_hook(watcher->cleanup_);
  });
}

// The C interface is used because these calls fail on a thread that is being terminated, which must not be fatal.
void Watcher::onSignal() {
  if (!isOn_) return mute();
  napi_handle_scope scope;
  napi_value callback, error;
  napi_open_handle_scope(env_, &scope);
  napi_get_reference_value(env_, callback_, &callback);
  if (napi_make_callback(env_, context_, callback, callback, 0, nullptr, nullptr) == napi_pending_exception) {
    napi_get_and_clear_last_exception(env_, &error);
    napi_fatal_exception(env_, error);
  }
  napi_close_handle_scope(env_, scope);
  listen();
}

void Watcher::listen() {
  if (!isOn_ || isListening_) return;
  isListening_ = true;
  if (descriptor_ < 0) return uv_sem_post(&requests_);
  if (uv_is_active(&uv_.handle) && setLoopInterest(true)) return;
  uv_poll_start(&uv_.poll, UV_READABLE, [](uv_poll_t* poll, int, int) { watcherOf(poll)->onSignal(); });
}

void Watcher::mute() {
  isListening_ = false;
  if (descriptor_ >= 0 && !setLoopInterest(false)) uv_poll_stop(&uv_.poll);
}

// libuv stops and starts a poll handle by removing it from the loop's epoll set and adding it again. When what is added
// is itself an epoll set, Linux visits every socket in it to look for cycles. Changing the entry in place costs the
// same however many sockets are idle.
bool Watcher::setLoopInterest([[maybe_unused]] bool isInterested) {
#ifdef __linux__
  epoll_event event{};
  if (isInterested) event.events = EPOLLIN;
  event.data.fd = descriptor_;
  return epoll_ctl(uv_backend_fd(uv_.handle.loop), EPOLL_CTL_MOD, descriptor_, &event) == 0;
#else
  return false;
#endif
}

void Watcher::runHelper() {
  while (!isClosing_) {
    uv_sem_wait(&requests_);
    poller_->block(-1, &isClosing_);
    uv_async_send(&uv_.async);
  }
}

}  // namespace pilfer
