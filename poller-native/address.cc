#include "address.h"

#include <cstddef>
#include <cstring>

namespace pilfer {
namespace {

constexpr socklen_t kPathOffset = offsetof(sockaddr_un, sun_path);

// A path that starts with a zero byte is in Linux's abstract namespace, where the length alone says where it ends.
int parsePath(Address& address, const std::string& path) {
  auto& local = reinterpret_cast<sockaddr_un&>(address.storage);
  if (path.empty() || (path[0] != '\0' && path.find('\0') != std::string::npos)) return PILFER_ERROR(EINVAL);
  if (path.size() >= sizeof local.sun_path) return PILFER_ERROR(ENAMETOOLONG);
  local.sun_family = AF_UNIX;
  path.copy(local.sun_path, path.size());
  address.length = kPathOffset + static_cast<socklen_t>(path.size());
  return 0;
}

std::string formatPath(const Address& address) {
  if (address.length <= kPathOffset) return "";
  const std::string path(reinterpret_cast<const char*>(&address.storage) + kPathOffset, address.length - kPathOffset);
  return path[0] == '\0' ? path : path.substr(0, path.find('\0'));
}

}  // namespace

int Address::parse(const std::string& host, int port) {
  if (port == kNoPort) return parsePath(*this, host);
  if (port < 0 || port > UINT16_MAX) return PILFER_ERROR(EINVAL);
  auto& v4 = reinterpret_cast<sockaddr_in&>(storage);
  if (inet_pton(AF_INET, host.c_str(), &v4.sin_addr) == 1) {
    v4.sin_family = AF_INET;
    v4.sin_port = htons(port);
    length = sizeof v4;
    return 0;
  }
  // Unlike inet_pton, this understands a zone, as in fe80::1%eth0.
  addrinfo hints{};
  hints.ai_family = AF_INET6;
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  addrinfo* found;
  if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) return PILFER_ERROR(EINVAL);
  length = static_cast<socklen_t>(found->ai_addrlen);
  std::memcpy(&storage, found->ai_addr, length);
  freeaddrinfo(found);
  return 0;
}

std::string Address::format() const {
  if (storage.ss_family == AF_UNIX) return std::to_string(kNoPort) + ' ' + formatPath(*this);
  char host[NI_MAXHOST] = "";
  char port[NI_MAXSERV] = "0";
  getnameinfo(raw(), length, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
  return std::string(port) + ' ' + host;
}

}  // namespace pilfer
