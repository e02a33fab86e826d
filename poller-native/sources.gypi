{
  "variables": {
    "common_defines": ["NAPI_VERSION=8", "NAPI_DISABLE_CPP_EXCEPTIONS", "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS"],
    "common_sources": ["addon.cc", "address.cc", "io.cc", "poller.cc", "table.cc", "watcher.cc"],
    "posix_sources": ["backends/poll.cc", "backends/readiness-io.cc", "backends/scanning.cc", "backends/select.cc"],
    "epoll_sources": ["backends/epoll.cc"],
    "kqueue_defines": ["PILFER_KQUEUE"],
    "kqueue_sources": ["backends/kqueue.cc"],
    "iocp_defines": ["NOMINMAX", "WIN32_LEAN_AND_MEAN", "_WIN32_WINNT=0x0A00"],
    "iocp_sources": [
      "backends/iocp/channel.cc",
      "backends/iocp/completion-io.cc",
      "backends/iocp/iocp.cc",
      "backends/iocp/operation.cc",
      "backends/iocp/port.cc"
    ]
  }
}
