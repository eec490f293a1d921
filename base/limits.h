#pragma once

#include <cstddef>

// The stated limits. Past one, a note is a problem and a call is refused.
namespace datanotes {

inline constexpr size_t kMaxNoteBytes = size_t{64} << 20;
inline constexpr size_t kMaxFrontMatterBytes = size_t{1} << 20;
inline constexpr size_t kMaxMetastoreBytes = size_t{16} << 20;
inline constexpr int kMaxNesting = 64;  // Of YAML, JSON and filters.

}  // namespace datanotes
