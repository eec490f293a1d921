#include "journal/items/item_view.h"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace datanotes {
namespace {

size_t WeightOf(const ItemBlock& block) { return block.sources().size() + block.size(); }

size_t HiddenWeightOf(const ItemLayer& layer) {
  return layer.hidden.size() * WeightOf(*layer.block) /
         std::max<size_t>(layer.block->sources().size(), 1);
}

}  // namespace

uint64_t RulesOf(const Extractor& extractor, const Snapshot& snapshot) {
  return extractor.resolves ? Digest(snapshot.schema().text) : 0;
}

// Finds what a view must hide, and which files it must read, to be that of a snapshot.
class ItemView::Difference {
 public:
  Difference(const ItemView& view, const Snapshot& snapshot)
      : view_(view),
        extractor_(view.extractor()),
        snapshot_(snapshot),
        hidden_(view.layers_.size()) {}

  void CompareSome(std::span<const NoteId> notes) {
    for (const NoteId note : notes) {
      const auto file = snapshot_.Find(note);
      if (file && extractor_.Covers(*file)) {
        Compare(*file, Find(note));
      } else if (const auto shown = Find(note)) {
        Drop(*shown);
      }
    }
  }

  void CompareAll() {
    std::vector<std::vector<bool>> met;
    for (const auto& [block, hidden] : view_.layers_) {
      met.emplace_back(block->sources().size());
      for (const uint32_t slot : hidden) met.back()[slot] = true;
    }
    snapshot_.ForEach([&](const NoteRef& file) {
      if (!extractor_.Covers(file)) return;
      const auto shown = Find(file.id());
      if (shown) met[shown->layer][shown->slot] = true;
      Compare(file, shown);
    });
    for (size_t layer = 0; layer < met.size(); ++layer) {
      for (uint32_t slot = 0; slot < met[layer].size(); ++slot) {
        if (!met[layer][slot]) Drop({layer, slot});
      }
    }
  }

  // A link may name another file once one of its name has come, gone or moved.
  void FollowNames() {
    if (!extractor_.resolves || stale_.size() == snapshot_.size()) return;
    std::unordered_set<NoteId> known;
    for (const NoteRef& file : stale_) known.insert(file.id());
    std::ranges::sort(names_);
    names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
    for (const LookupKey name : names_) {
      for (NoteRef& file : snapshot_.LinkingTo(name)) {
        if (!known.insert(file.id()).second) continue;
        Hide(Find(file.id()).value());
        stale_.push_back(std::move(file));
      }
    }
  }

  void ApplyTo(ItemView& view) {
    size_t dropped = 0;
    for (size_t layer = 0; layer < hidden_.size(); ++layer) {
      std::ranges::sort(hidden_[layer]);
      std::vector<uint32_t>& all = view.layers_[layer].hidden;
      const auto middle = all.insert(all.end(), hidden_[layer].begin(), hidden_[layer].end());
      std::inplace_merge(all.begin(), middle, all.end());
      dropped += hidden_[layer].size();
    }
    view.unsaved_ += std::max(dropped, stale_.size());
    if (!stale_.empty())
      view.layers_.push_back({ItemBlock::Extract(extractor_, snapshot_, std::move(stale_))});
  }

 private:
  struct Shown {
    size_t layer;
    uint32_t slot;
  };

  std::optional<Shown> Find(NoteId note) const {
    for (size_t layer = 0; layer < view_.layers_.size(); ++layer) {
      const auto& [block, hidden] = view_.layers_[layer];
      const auto slot = block->SlotOf(note);
      if (slot && !std::ranges::binary_search(hidden, *slot)) return Shown{layer, *slot};
    }
    return std::nullopt;
  }

  const ItemSource& SourceAt(const Shown& shown) const {
    return view_.layers_[shown.layer].block->sources()[shown.slot];
  }

  void Hide(const Shown& shown) { hidden_[shown.layer].push_back(shown.slot); }

  void Drop(const Shown& shown) {
    Hide(shown);
    names_.push_back(SourceAt(shown).name);
  }

  void Compare(const NoteRef& file, const std::optional<Shown>& shown) {
    const ItemSource source = SourceOf(extractor_, snapshot_, file);
    if (shown && SourceAt(*shown) == source) return;
    stale_.push_back(file);
    if (shown && SourceAt(*shown).place == source.place) return Hide(*shown);
    if (shown) Drop(*shown);
    names_.push_back(source.name);
  }

  const ItemView& view_;
  const Extractor& extractor_;
  const Snapshot& snapshot_;
  std::vector<std::vector<uint32_t>> hidden_;  // By layer.
  std::vector<NoteRef> stale_;
  std::vector<LookupKey> names_;
};

ItemView::ItemView(const Extractor& extractor, std::shared_ptr<const ItemBlock> block,
                   uint64_t rules)
    : extractor_(&extractor), layers_{{std::move(block)}}, rules_(rules) {}

ItemView ItemView::CaughtUp(const Snapshot& snapshot) const {
  const uint64_t rules = RulesOf(extractor(), snapshot);
  if (rules != rules_)
    return ItemView(extractor(), ItemBlock::Merge(extractor(), {}), rules).CaughtUp(snapshot);
  Difference difference(*this, snapshot);
  if (const auto changed = mark_ ? snapshot.ChangedSince(*mark_) : std::nullopt) {
    difference.CompareSome(*changed);
  } else {
    difference.CompareAll();
  }
  difference.FollowNames();
  ItemView view = *this;
  difference.ApplyTo(view);
  view.MergeSmallLayers();
  view.mark_ = snapshot.Mark();
  return view;
}

void ItemView::MergeSmallLayers() {
  constexpr size_t kRatio = 8;
  std::erase_if(layers_, [](const ItemLayer& layer) {
    return layer.hidden.size() == layer.block->sources().size();
  });
  size_t first = layers_.size();
  size_t above = 0;
  for (size_t i = layers_.size(); i-- > 0;) {
    const size_t weight = WeightOf(*layers_[i].block);
    if ((above + HiddenWeightOf(layers_[i])) * kRatio >= weight) first = i;
    above += weight;
  }
  if (first < layers_.size() || layers_.empty()) {
    auto merged = ItemBlock::Merge(extractor(), std::span(layers_).subspan(first));
    layers_.resize(first);
    layers_.push_back({std::move(merged)});
  }
  if (layers_.front().block->size() >> kRowBits != 0) {
    Fail(Code::kTooBig, "the vault has more than {} {}; split it", 1U << kRowBits,
         extractor().name);
  }
}

ItemView ItemView::Merged() const {
  ItemView view = *this;
  if (layers_.size() > 1 || !layers_.front().hidden.empty())
    view.layers_ = {{ItemBlock::Merge(extractor(), layers_)}};
  view.unsaved_ = 0;
  return view;
}

int64_t ItemView::Rowid(Position position) const {
  const ItemBlock& block = BlockOf(position);
  const uint32_t slot = block.SlotOfRow(RowOf(position));
  return ItemRowid(block.sources()[slot].note, RowOf(position) - block.FirstRow(slot));
}

}  // namespace datanotes
