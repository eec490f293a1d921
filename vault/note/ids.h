#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace datanotes {

// A fresh UUIDv7.
std::string NewUuid();
// A UUIDv8 that is the same for the same `origin`, everywhere and in every release.
std::string DerivedUuid(uint64_t origin);
// The reverse; 0 for any other text.
uint64_t OriginOfUuid(std::string_view uuid);
// `bytes` secure random bytes, in lower-case hexadecimal.
std::string RandomHex(size_t bytes);

}  // namespace datanotes
