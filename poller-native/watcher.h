// Calls a JavaScript function from a thread's event loop whenever a poller may have something to collect.
#pragma once

#include <node_api.h>
#include <uv.h>

#include <thread>

#include "poller.h"

namespace pilfer {

// Used only on the thread that made it. It deletes itself once closed, which its thread's end does too.
class Watcher {
 public:
  // Returns the new watcher's id. It starts off, and does not hold the loop open.
  static int create(napi_env env, std::shared_ptr<Poller> poller, napi_value callback);
  static Watcher* find(int id);

  void set(bool isOn, bool holdsLoop);
  void close();

 private:
  Watcher(napi_env env, std::shared_ptr<Poller> poller) : env_(env), poller_(std::move(poller)) {}

  int attach();
  void onSignal();
  void listen();
  void mute();
  bool setLoopInterest(bool isInterested);
  void runHelper();

  const napi_env env_;
  const std::shared_ptr<Poller> poller_;
  const int id_ = newOwner();
  const int descriptor_ = poller_->backend().descriptor();
  napi_ref callback_ = nullptr;
  napi_async_context context_ = nullptr;
  napi_async_cleanup_hook_handle cleanup_ = nullptr;
  // A poll handle on the descriptor if there is one, and otherwise an async handle that the helper signals.
  uv_any_handle uv_{};
  bool isOn_ = false;
  // Turning off is lazy: it takes effect at the first signal that is not wanted.
  bool isListening_ = false;
  std::atomic<bool> isClosing_{false};

  std::thread helper_;
  // Posted once for each signal wanted from the helper.
  uv_sem_t requests_{};
};

}  // namespace pilfer
