#pragma once

#include <string>

#include "sockets.h"

namespace pilfer {

// The port of a Unix socket, whose "host" is its path.
constexpr int kNoPort = -1;

struct Address {
  sockaddr_storage storage{};
  socklen_t length = sizeof storage;

  sockaddr* raw() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* raw() const { return reinterpret_cast<const sockaddr*>(&storage); }

  // `host` is numeric: names are resolved in JavaScript.
  int parse(const std::string& host, int port);
  // The port, a space and the host.
  std::string format() const;
};

}  // namespace pilfer
