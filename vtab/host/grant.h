#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

namespace datanotes {

// What a publication can open to guests. They combine with `|`.
enum class Share : uint8_t {
  kRows = 1,     // The present rows of the granted tables. Every guest has it.
  kBodies = 2,   // Those rows' bodies.
  kHistory = 4,  // Those tables' past.
  kNotes = 8,    // Every note of the vault, whole, as it is now.
  kOwner = 16,   // No guest has it.
};

constexpr Share operator|(Share one, Share other) {
  return static_cast<Share>(static_cast<uint8_t>(one) | static_cast<uint8_t>(other));
}

// What may be read of a vault.
struct Grant {
  Share shares = Share::kRows;
  // By full name; nullopt is all of them.
  std::optional<std::set<std::string>> tables = std::set<std::string>();

  bool operator==(const Grant&) const = default;
  bool Has(Share needed) const { return (shares | needed) == shares; }
  bool HasTable(const std::string& full_name) const {
    return !tables || tables->contains(full_name);
  }
};

}  // namespace datanotes
