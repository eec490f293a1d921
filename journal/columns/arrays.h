#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/error.h"

// Columns lie in memory as they do in the cache file: a run of arrays, each a count and then its
// items, padded to eight bytes.
namespace datanotes {

inline constexpr size_t kArrayAlignment = 8;

// Appends an array of `count` items that are all zeros, for `fill` to write in place.
template <typename T, typename Fill>
requires std::is_trivially_copyable_v<T>
void PutRoomFor(std::string& bytes, uint64_t count, const Fill& fill) {
  bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
  const size_t start = bytes.size();
  const size_t size = count * sizeof(T);
  bytes.append(size + -size % kArrayAlignment, '\0');
  fill(reinterpret_cast<T*>(&bytes[start]));
}

template <typename T>
void PutArray(std::string& bytes, std::span<const T> items) {
  PutRoomFor<T>(bytes, items.size(), [&](T* room) { std::ranges::copy(items, room); });
}

template <typename T>
void PutOne(std::string& bytes, const T& item) {
  PutArray(bytes, std::span<const T>(&item, 1));
}

// Throws unless `holds`. The bytes may be anything, since they come from a file.
inline void RequireIntact(bool holds) {
  if (!holds) Fail(Code::kCorrupt, "the cache is damaged");
}

// Reads arrays in place.
class ArrayReader {
 public:
  // `bytes` must be aligned, as the heap's are.
  explicit ArrayReader(std::string_view bytes) : rest_(bytes) {}

  template <typename T>
  std::span<const T> Array() {
    uint64_t count = 0;
    RequireIntact(rest_.size() >= sizeof count);
    std::memcpy(&count, rest_.data(), sizeof count);
    rest_.remove_prefix(sizeof count);
    RequireIntact(count <= rest_.size() / sizeof(T));
    const std::span<const T> items(reinterpret_cast<const T*>(rest_.data()), count);
    const size_t padded = items.size_bytes() + -items.size_bytes() % kArrayAlignment;
    RequireIntact(padded <= rest_.size());
    rest_.remove_prefix(padded);
    return items;
  }

  template <typename T>
  const T& One() {
    const auto items = Array<T>();
    RequireIntact(items.size() == 1);
    return items.front();
  }

 private:
  std::string_view rest_;
};

}  // namespace datanotes
