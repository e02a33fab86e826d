{
  # That file is JSON, which the cross-compiling scripts read too.
  "includes": ["sources.gypi"],
  "variables": {"strict%": "false", "sanitize%": "false"},
  "targets": [
    {
      "target_name": "pilfer",
      "sources": ["<@(common_sources)"],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["<@(common_defines)"],
      "cflags_cc": ["-std=c++17", "-Wall", "-Wextra", "-fvisibility=hidden"],
      "xcode_settings": {"GCC_SYMBOLS_PRIVATE_EXTERN": "YES"},
      "conditions": [
        ["OS=='win'", {
          "sources": ["<@(iocp_sources)"],
          "defines": ["<@(iocp_defines)"],
          "libraries": ["-lws2_32"],
        }, "OS=='linux'", {
          "sources": ["<@(posix_sources)", "<@(epoll_sources)"],
        }, {
          "sources": ["<@(posix_sources)", "<@(kqueue_sources)"],
          "defines": ["<@(kqueue_defines)"],
        }],
        ["strict=='true'", {"cflags": ["-Werror"]}],
        ["sanitize=='true'", {
          "cflags": ["-g", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
          "ldflags": ["-fsanitize=address,undefined"],
        }],
      ],
    },
  ],
}
