#include "vault/note/link_names.h"

#include <utf8proc.h>

#include <vector>

#include "base/decode.h"
#include "base/text.h"

namespace datanotes {
namespace {

std::string WithPlainSpaces(std::string_view name) {
  constexpr std::string_view kNoBreak = "\u00A0";
  constexpr std::string_view kNarrow = "\u202F";
  std::string plain;
  while (!name.empty()) {
    size_t size = 1;
    if (name.starts_with(kNoBreak)) size = kNoBreak.size();
    if (name.starts_with(kNarrow)) size = kNarrow.size();
    plain += size > 1 ? ' ' : name.front();
    name.remove_prefix(size);
  }
  return plain;
}

// The characters of UTF-8 `text`, in NFD.
std::vector<utf8proc_int32_t> Decomposed(std::string_view text) {
  const auto decompose = [&](std::vector<utf8proc_int32_t>& into) {
    return utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                              std::ssize(text), into.data(), std::ssize(into), UTF8PROC_DECOMPOSE);
  };
  std::vector<utf8proc_int32_t> characters;
  characters.resize(static_cast<size_t>(decompose(characters)));
  decompose(characters);
  return characters;
}

bool HasCase(utf8proc_int32_t c) { return utf8proc_islower(c) != 0 || utf8proc_isupper(c) != 0; }

}  // namespace

std::string LowerName(std::string_view name) {
  if (IsAscii(name) || FindInvalidUtf8(name) != std::string_view::npos) return Fold(name);
  std::vector<utf8proc_int32_t> characters = Decomposed(WithPlainSpaces(name));
  std::string lower;
  for (size_t i = 0; i < characters.size(); ++i) {
    const bool ends_word = i > 0 && (i + 1 == characters.size() || !HasCase(characters[i + 1]));
    const utf8proc_int32_t c =
        characters[i] == U'Σ' && ends_word ? U'ς' : utf8proc_tolower(characters[i]);
    AppendCharacter(lower, c);
  }
  return lower;
}

std::string LookupName(std::string_view name) { return Fold(WithPlainSpaces(name)); }

bool SameLookupName(std::string_view a, std::string_view b) {
  return a == b || (IsAscii(a) && IsAscii(b) ? SameName(a, b) : LookupName(a) == LookupName(b));
}

uint64_t LookupDigest(std::string_view name, uint64_t seed) {
  return IsAscii(name) ? FoldedDigest(name, seed) : Digest(LookupName(name), seed);
}

}  // namespace datanotes
