#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/progress.h"
#include "journal/store/statement.h"
#include "journal/store/texts/pack_table.h"
#include "journal/store/texts/texts.h"

namespace datanotes {
namespace {

class TextSweep {
 public:
  explicit TextSweep(Store& store)
      : store_(store),
        used_(QueryAll(store, FirstInteger,
                       "SELECT front FROM states UNION ALL SELECT body FROM states"
                       " UNION ALL SELECT text FROM metastores")) {
    std::ranges::sort(used_);
    used_.erase(std::unique(used_.begin(), used_.end()), used_.end());
    for (Statement row(store, "SELECT id, base, texts FROM packs"); row.Step();) {
      packs_[row.Integer(0)] = {.base = row.Integer(1), .texts = row.Integer(2)};
    }
  }

  // Newest first, since a pack can be read only while the older ones under it are whole.
  void Run() {
    size_t done = 0;
    for (auto entry = packs_.rbegin(); entry != packs_.rend(); ++entry) {
      Report("freeing old texts", done++, packs_.size());
      const auto& [id, pack] = *entry;
      const std::span<const TextId> used(std::ranges::lower_bound(used_, TextAt(id, 0)),
                                         std::ranges::lower_bound(used_, TextAt(id + 1, 0)));
      if (used.empty()) {
        Execute(store_, "DELETE FROM packs WHERE id = ?", id);
      } else if (std::ssize(used) < pack.texts || (pack.base != 0 && !IsUsed(pack.base))) {
        Rewrite(id, used, UsedAncestor(pack.base));
      }
    }
  }

 private:
  struct Facts {
    TextId base = 0;
    int64_t texts = 0;
  };

  bool IsUsed(TextId text) const { return std::ranges::binary_search(used_, text); }

  // The nearest text of a chain that stays, which is the next best base.
  TextId UsedAncestor(TextId text) const {
    while (text != 0 && !IsUsed(text)) {
      const auto pack = packs_.find(PackOf(text));
      text = pack != packs_.end() && pack->second.base < text ? pack->second.base : 0;
    }
    return text;
  }

  void Rewrite(PackId id, std::span<const TextId> used, TextId base) {
    const auto pack = LoadPack(store_, id);
    std::vector<std::string_view> texts(PlaceOf(used.back()) + 1);
    for (const TextId text : used) {
      texts[PlaceOf(text)] = pack->text(PlaceOf(text));
      if (texts[PlaceOf(text)].empty()) store_.FailDamaged(fmt::format("text {} is missing", text));
    }
    const std::string frame = CompressPack(texts, LoadText(store_, base).bytes);
    Execute(store_,
            "UPDATE packs SET base = ?2, depth = iif(?2 IS NULL, 0, depth), texts = ?3, bytes = ?4"
            " WHERE id = ?1",
            id, OrNull(base), used.size(), Blob{frame});
  }

  Store& store_;
  std::vector<TextId> used_;  // Sorted.
  std::map<PackId, Facts> packs_;
};

}  // namespace

void FreeUnusedTexts(Store& store) { TextSweep(store).Run(); }

}  // namespace datanotes
