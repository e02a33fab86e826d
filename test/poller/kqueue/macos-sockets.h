// Included ahead of every source, so that Linux builds the socket code that macOS does.
#pragma once

#include <sys/socket.h>

#undef SOCK_NONBLOCK
#undef SOCK_CLOEXEC
#undef MSG_NOSIGNAL
#pragma GCC poison accept4

// Linux refuses it, which is harmless here because Node ignores SIGPIPE.
#define SO_NOSIGPIPE 0x1022
