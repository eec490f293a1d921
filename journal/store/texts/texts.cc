#include "journal/store/texts/texts.h"

#include <cstdint>
#include <memory>
#include <utility>

#include "base/error.h"
#include "journal/store/statement.h"
#include "journal/store/texts/pack_cache.h"
#include "journal/store/texts/pack_table.h"
#include "platform/parallel.h"

namespace datanotes {
namespace {

// A shared pack is closed at this size, and no text that it takes is larger.
constexpr size_t kSharedPackBytes = size_t{16} << 10;
// From this size, a text gains more from its predecessor than from its neighbours.
constexpr size_t kDeltaBytes = size_t{1} << 10;
// Up to this many texts are too few to gain from each other.
constexpr size_t kFewTexts = 4;
// A text's base is its predecessor, but every 16th one's is the 16th before it. So few are stored
// whole, and none takes more than 31 packs to read.
constexpr int64_t kStride = 16;
constexpr int64_t kMaxDepth = kStride * kStride - 1;
// This much text is compressed at a time, which bounds the memory that bases and frames take.
constexpr size_t kRoundBytes = size_t{16} << 20;

struct NewPack {
  PackId id = 0;
  std::vector<std::string_view> texts;
  size_t bytes = 0;
  TextId base = 0;
  HeldText base_text;
  int64_t depth = 0;
  std::string frame;
};

// Gives each text its id at once, and writes the packs in rounds.
class PackWriter {
 public:
  explicit PackWriter(Store& store) : store_(store), last_(LastPack(store)) {}

  TextId Add(const NewText& text, bool few) {
    if (text.bytes.empty()) return 0;
    HeldText like = LoadText(store_, text.like);
    if (like.bytes == text.bytes) return text.like;
    if (pending_bytes_ >= kRoundBytes) Flush();
    pending_bytes_ += text.bytes.size();

    const bool delta = !like.bytes.empty() && (few || text.bytes.size() >= kDeltaBytes);
    const int64_t depth = delta ? DepthOf(text.like) + 1 : 0;
    if (delta && depth <= kMaxDepth) {
      const TextId base = depth % kStride == 0 ? StartOfStride(text.like) : text.like;
      if (base != text.like) like = LoadText(store_, base);
      // The start of a stride is needed until its end. A chain's first pack may hold other notes.
      if (depth % kStride != 1) store_.pack_cache().Retire(PackOf(text.like));
      if (depth % kStride == 0 && depth > kStride) store_.pack_cache().Retire(PackOf(base));
      if (like.bytes.empty()) store_.FailDamaged(fmt::format("text {} is missing", base));
      pending_bytes_ += like.pack->memory();
      pending_.push_back(
          {.id = ++last_, .base = base, .base_text = std::move(like), .depth = depth});
      return Put(pending_.back(), text.bytes);
    }
    if (text.bytes.size() >= kSharedPackBytes) {
      pending_.push_back({.id = ++last_});
      return Put(pending_.back(), text.bytes);
    }
    if (shared_ >= pending_.size() || pending_[shared_].bytes >= kSharedPackBytes) {
      shared_ = pending_.size();
      pending_.push_back({.id = ++last_});
    }
    return Put(pending_[shared_], text.bytes);
  }

  void Flush() {
    constexpr size_t kPacksPerThread = 8;
    ParallelFor("storing notes", pending_.size(), kPacksPerThread, [&](size_t i) {
      pending_[i].frame = CompressPack(pending_[i].texts, pending_[i].base_text.bytes);
    });
    Statement insert(store_, "INSERT INTO packs VALUES (?, ?, ?, ?, ?)");
    for (const NewPack& pack : pending_) {
      insert.Run(pack.id, OrNull(pack.base), pack.depth, pack.texts.size(), Blob{pack.frame});
      // A text that has been edited is likely to be again, and is then the base.
      if (pack.base != 0) {
        store_.pack_cache().Add(pack.id, std::make_shared<const Pack>(Pack::Of(pack.texts)));
      }
    }
    pending_.clear();
    pending_bytes_ = 0;
    shared_ = SIZE_MAX;
  }

 private:
  static TextId Put(NewPack& pack, std::string_view text) {
    pack.texts.push_back(text);
    pack.bytes += text.size();
    return TextAt(pack.id, pack.texts.size() - 1);
  }

  int64_t DepthOf(TextId text) {
    return QueryInteger(store_, "SELECT depth FROM packs WHERE id = ?", PackOf(text))
        .value_or(kMaxDepth);
  }

  TextId StartOfStride(TextId text) {
    while (const auto base = QueryInteger(
               store_, "SELECT base FROM packs WHERE id = ? AND depth % ? != 0 AND base < ?",
               PackOf(text), kStride, TextAt(PackOf(text), 0))) {
      text = *base;
    }
    return text;
  }

  Store& store_;
  PackId last_;
  std::vector<NewPack> pending_;
  size_t pending_bytes_ = 0;
  size_t shared_ = SIZE_MAX;  // Which of `pending_` takes small texts.
};

// Whether the collector had no right to free it. Reads every state.
bool IsRoot(Store& store, TextId text) {
  return QueryInteger(store,
                      "SELECT 1 FROM states WHERE ?1 IN (front, body)"
                      " UNION ALL SELECT 1 FROM metastores WHERE text = ?1"
                      " UNION ALL SELECT 1 FROM prepared WHERE ?2 BETWEEN first_pack AND last_pack",
                      text, PackOf(text))
      .has_value();
}

}  // namespace

std::vector<TextId> WriteTexts(Store& store, std::span<const NewText> texts) {
  store.pack_cache().Validate(
      QueryInteger(store, "SELECT collection_count FROM store").value_or(0));
  PackWriter writer(store);
  std::vector<TextId> ids;
  ids.reserve(texts.size());
  for (const NewText& text : texts) ids.push_back(writer.Add(text, texts.size() <= kFewTexts));
  writer.Flush();
  return ids;
}

std::string ReadText(Store& store, TextId text) {
  const HeldText held = LoadText(store, text);
  if (text != 0 && held.bytes.empty()) {
    if (store.damaged() || IsRoot(store, text)) {
      store.FailDamaged(fmt::format("text {} is missing", text));
    }
    Fail(Code::kInvalid,
         "a note's earlier text was vacuumed while this statement needed it; run it again");
  }
  return std::string(held.bytes);
}

std::string ReadNoteText(Store& store, const State& state) {
  return ReadText(store, state.front) + ReadText(store, state.body.value_or(0));
}

}  // namespace datanotes
