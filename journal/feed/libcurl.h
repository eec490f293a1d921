#pragma once

#include <curl/curl.h>

// libcurl brings some thirty libraries with it, which take longer to load than a small vault takes
// to open. So it is loaded when a webhook first needs it, and each call goes through LIBCURL. Use
// nothing that 7.61 lacks.
namespace datanotes {

// Throws if libcurl, or this function of it, is missing.
void* FindInLibcurl(const char* name);
// Throws if libcurl is missing.
void RequireLibcurl();

}  // namespace datanotes

#define LIBCURL(name) reinterpret_cast<decltype(&(name))>(FindInLibcurl(#name))
