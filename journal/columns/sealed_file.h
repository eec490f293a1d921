#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// A cache file ends in a seal, which exposes damage and a torn write. So it needs no sync.
namespace datanotes {

// Of `bytes`, of what they are meant to be, and of this release, since another may lay out columns
// or read notes in another way.
uint64_t Seal(std::string_view bytes, std::string_view meaning);

struct SealedFile {
  std::string bytes;
  uint64_t seal = 0;  // As written. The caller compares it.
};

// Nullopt if it is missing or too short.
std::optional<SealedFile> ReadSealedFile(const std::string& path);
// If the disk allows. Only one may write at a time.
void WriteSealedFile(const std::string& path, std::string_view bytes, uint64_t seal);

}  // namespace datanotes
