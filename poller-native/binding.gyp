{
  "variables": {"strict%": "false", "sanitize%": "false"},
  "targets": [
    {
      "target_name": "pilfer",
      "sources": [
        "addon.cc",
        "address.cc",
        "poller.cc",
        "table.cc",
        "watcher.cc",
        "backends/poll.cc",
        "backends/readiness-io.cc",
        "backends/scanning.cc",
        "backends/select.cc",
      ],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["NAPI_VERSION=8", "NAPI_DISABLE_CPP_EXCEPTIONS", "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS"],
      "cflags_cc": ["-std=c++17", "-Wall", "-Wextra", "-fvisibility=hidden"],
      "conditions": [
        # Node unloads an addon with the last thread that loaded it, which would take the socket table along.
        ["OS=='linux'", {"sources": ["backends/epoll.cc"], "ldflags": ["-Wl,-z,nodelete"]}],
        ["strict=='true'", {"cflags": ["-Werror"]}],
        ["sanitize=='true'", {
          "cflags": ["-g", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
          "ldflags": ["-fsanitize=address,undefined"],
        }],
      ],
    },
  ],
}
