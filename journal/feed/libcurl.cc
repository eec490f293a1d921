#include "journal/feed/libcurl.h"

#include "base/error.h"
#include "platform/env.h"

namespace datanotes {

void* FindInLibcurl(const char* name) {
  static void* const library = env().OpenLibrary("libcurl.so.4");
  void* function = library != nullptr ? env().FindSymbol(library, name) : nullptr;
  if (function == nullptr) {
    Fail(Code::kInvalid, "webhooks need libcurl.so.4, 7.61 or later; install it and start again");
  }
  return function;
}

void RequireLibcurl() { FindInLibcurl("curl_multi_wait"); }

}  // namespace datanotes
