#pragma once

#ifdef _WIN32
#include <uv/errno.h>
#else
#include <cerrno>
#endif

namespace pilfer {

// Calls return a count or a handle, or else one of libuv's error numbers, which Node can name. Except on Windows, those
// are negated errnos.
#ifdef _WIN32
#define PILFER_ERROR(name) UV__##name
#else
#define PILFER_ERROR(name) (-name)
#endif

// They may also return one of these, which `runtime/poller/addon.ts` mirrors.
constexpr int kWouldBlock = -100001;
// The socket or poller has been closed, or the socket has moved.
constexpr int kStale = -100002;
// The back end cannot watch a descriptor with so high a number.
constexpr int kPastLimit = -100003;

}  // namespace pilfer
