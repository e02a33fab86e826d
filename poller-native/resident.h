#pragma once

#ifdef _WIN32
#include <uv.h>
#else
#include <dlfcn.h>
#endif

namespace pilfer {

// Node unloads an addon with the last thread that loaded it, which would take the socket table along.
inline void stayResident() {
  static const char inThisLibrary = 0;
#ifdef _WIN32
  HMODULE library;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &inThisLibrary, &library);
#else
  Dl_info library;
  if (dladdr(&inThisLibrary, &library) != 0) dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
#endif
}

}  // namespace pilfer
