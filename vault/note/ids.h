#pragma once

#include <cstddef>
#include <string>

namespace datanotes {

// A fresh UUIDv7.
std::string NewUuid();
// `bytes` secure random bytes, in lower-case hexadecimal.
std::string RandomHex(size_t bytes);

}  // namespace datanotes
