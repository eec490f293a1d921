#include "journal/feed/libcurl.h"

#include <dlfcn.h>

#include "base/error.h"

namespace datanotes {

void* FindInLibcurl(const char* name) {
  static void* const library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    Fail(Code::kInvalid, "webhooks need libcurl.so.4, 7.61 or later; install it and start again");
  }
  return function;
}

void RequireLibcurl() { FindInLibcurl("curl_multi_wait"); }

}  // namespace datanotes
