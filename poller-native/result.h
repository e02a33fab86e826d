#pragma once

namespace pilfer {

// Calls return a count or a handle, or else a negated errno or one of these. `runtime/poller/addon.ts` mirrors them.
constexpr int kWouldBlock = -100001;
// The socket or poller has been closed, or the socket has moved.
constexpr int kStale = -100002;
// The back end cannot watch a descriptor with so high a number.
constexpr int kPastLimit = -100003;

}  // namespace pilfer
