#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "journal/store/records.h"

// Texts that are compressed together, as the `packs` table of sql/store.sql describes them.
namespace datanotes {

using PackId = int64_t;

inline constexpr int64_t kPackPlaces = 65536;

inline PackId PackOf(TextId text) { return text / kPackPlaces; }
inline size_t PlaceOf(TextId text) { return static_cast<size_t>(text % kPackPlaces); }
inline TextId TextAt(PackId pack, size_t place) {
  return pack * kPackPlaces + static_cast<int64_t>(place);
}

// The frame that holds `texts`, compressed against `base` unless that is empty.
std::string CompressPack(std::span<const std::string_view> texts, std::string_view base);

// A pack, decompressed. Immutable.
class Pack {
 public:
  // Nullopt if the frame is damaged, or was compressed against another base.
  static std::optional<Pack> Decompress(std::string_view frame, std::string_view base);
  // What the frame of `texts` would give.
  static Pack Of(std::span<const std::string_view> texts);

  size_t size() const { return starts_.size() - 1; }
  // Empty if the text has been freed, or there never was one at this place.
  std::string_view text(size_t place) const;
  size_t memory() const { return sizeof(Pack) + bytes_.size() + starts_.size() * sizeof(uint32_t); }

 private:
  // False if the lengths in `bytes_` do not add up.
  bool FindStarts();

  std::string bytes_;
  std::vector<uint32_t> starts_;  // Of each entry, and then the end of the last.
};

}  // namespace datanotes
