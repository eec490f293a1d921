#include "journal/items/item_block.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <string_view>
#include <utility>

#include "base/mutex.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "platform/parallel.h"

namespace datanotes {
namespace {

// `starts` has the first row of each source, and then their end.
std::shared_ptr<const ItemBlock> EncodeBlock(
    const Extractor& extractor, std::span<const ItemSource> sources,
    std::span<const uint32_t> starts, bool parallel,
    const std::function<Cell(size_t row, size_t column)>& cell) {
  std::vector<CodedColumn::Encoding> columns(extractor.stored_columns());
  ParallelFor(
      "building columns", columns.size(), parallel ? 1 : columns.size(), [&](size_t column) {
        columns[column] =
            CodedColumn::Encode(starts.back(), [&](size_t row) { return cell(row, column); });
      });
  std::string bytes;
  size_t size = sources.size_bytes() + starts.size_bytes() + 4 * kArrayAlignment;
  for (const auto& column : columns) size += column.most_bytes();
  bytes.reserve(size);
  PutArray(bytes, sources);
  PutArray(bytes, starts);
  for (auto& column : columns) std::move(column).AppendTo(bytes);
  return std::make_shared<const ItemBlock>(extractor, std::move(bytes));
}

std::shared_ptr<const ItemBlock> ExtractBatch(const Extractor& extractor, Resolver& resolver,
                                              std::span<const NoteRef> files) {
  const size_t width = extractor.columns.size() - 1;
  std::vector<ItemSource> sources;
  std::vector<uint32_t> starts(1);
  std::vector<std::string_view> paths;
  ItemCells made;
  const std::vector<Cell>& cells = made.all();
  for (const NoteRef& file : files) {
    CheckInterrupt();
    extractor.extract(resolver, file, made);
    sources.push_back(SourceOf(extractor, resolver.snapshot(), file));
    paths.resize(cells.size() / width, file.path());
    starts.push_back(static_cast<uint32_t>(paths.size()));
  }
  std::vector<Cell> folded;
  if (const size_t column = extractor.FoldedColumn(); column <= width) {
    folded.reserve(paths.size());
    for (size_t at = column - 1; at < cells.size(); at += width) {
      const bool again = !folded.empty() && IsSameMemory(cells[at], cells[at - width]);
      folded.push_back(again ? folded.back()
                             : made.Keep(Fold(std::get<std::string_view>(cells[at]))));
    }
  }
  return EncodeBlock(extractor, sources, starts, /*parallel=*/false,
                     [&](size_t row, size_t column) {
                       if (column == 0) return Cell(paths[row]);
                       return column <= width ? cells[row * width + column - 1] : folded[row];
                     });
}

// What a resolver has learnt serves the next batch, on whichever thread.
class IdleResolvers {
 public:
  std::unique_ptr<Resolver> Take(const Snapshot& snapshot) {
    const MutexLock lock(mutex_);
    if (idle_.empty()) return std::make_unique<Resolver>(snapshot);
    auto resolver = std::move(idle_.back());
    idle_.pop_back();
    return resolver;
  }

  void Put(std::unique_ptr<Resolver> resolver) {
    const MutexLock lock(mutex_);
    idle_.push_back(std::move(resolver));
  }

 private:
  Mutex mutex_;
  std::vector<std::unique_ptr<Resolver>> idle_ GUARDED_BY(mutex_);
};

// A slot or a row.
struct InBlock {
  const ItemBlock* block;
  uint32_t index;
};

// The slots that the layers show: those without rows, and then the rest in path order.
std::vector<InBlock> ShownSlots(std::span<const ItemLayer> layers) {
  const auto before = [](const InBlock& a, const InBlock& b) {
    return a.block->column(0).cell(a.block->FirstRow(a.index)) <
           b.block->column(0).cell(b.block->FirstRow(b.index));
  };
  std::vector<InBlock> empty;
  std::vector<InBlock> slots;
  for (const auto& [block, hidden] : layers) {
    const auto known = std::ssize(slots);
    for (uint32_t slot = 0; slot < block->sources().size(); ++slot) {
      if (std::ranges::binary_search(hidden, slot)) continue;
      (block->FirstRow(slot) == block->FirstRow(slot + 1) ? empty : slots)
          .push_back({block.get(), slot});
    }
    const auto middle = slots.begin() + known;
    if (known > 0 && middle != slots.end() && before(*middle, *(middle - 1))) {
      std::inplace_merge(slots.begin(), middle, slots.end(), before);
    }
  }
  slots.insert(slots.begin(), empty.begin(), empty.end());
  return slots;
}

}  // namespace

ItemSource SourceOf(const Extractor& extractor, const Snapshot& snapshot, const NoteRef& file) {
  ItemSource source{file.header().digest, Digest(file.path()), file.id()};
  if (!extractor.resolves) return source;
  const Table* table = snapshot.TableOf(file);
  source.place = table != nullptr ? Digest(table->full_name, source.place)
                                  : Digest(file.claim(), ~source.place);
  source.name = LinkKey(NoteNameOf(file.path()));
  return source;
}

ItemBlock::ItemBlock(const Extractor& extractor, std::string bytes) : bytes_(std::move(bytes)) {
  ArrayReader reader(bytes_);
  sources_ = reader.Array<ItemSource>();
  starts_ = reader.Array<uint32_t>();
  RequireIntact(starts_.size() == sources_.size() + 1 && starts_.front() == 0 &&
                std::is_sorted(starts_.begin(), starts_.end()));
  for (size_t i = extractor.stored_columns(); i > 0; --i) {
    columns_.push_back(std::make_unique<const CodedColumn>(reader, size()));
  }
  slots_.resize(std::bit_ceil(2 * sources_.size() + 1));
  for (uint32_t slot = 0; slot < sources_.size(); ++slot) {
    size_t place = IdentityKey(sources_[slot].note);
    while (slots_[place &= slots_.size() - 1] != 0) ++place;
    slots_[place] = slot + 1;
  }
}

std::optional<uint32_t> ItemBlock::SlotOf(NoteId note) const {
  for (size_t place = IdentityKey(note); slots_[place &= slots_.size() - 1] != 0; ++place) {
    if (sources_[slots_[place] - 1].note == note) return slots_[place] - 1;
  }
  return std::nullopt;
}

uint32_t ItemBlock::SlotOfRow(uint32_t row) const {
  return static_cast<uint32_t>(std::upper_bound(starts_.begin(), starts_.end(), row) -
                               starts_.begin() - 1);
}

// Each batch is coded at once, so that no more than a few batches are ever held as values.
std::shared_ptr<const ItemBlock> ItemBlock::Extract(const Extractor& extractor,
                                                    const Snapshot& snapshot,
                                                    std::vector<NoteRef> files) {
  if (!std::ranges::is_sorted(files, {}, &NoteRef::path))
    std::ranges::stable_sort(files, {}, &NoteRef::path);
  const size_t batch = std::clamp<size_t>(files.size() / 16, 64, 1024);
  std::vector<ItemLayer> batches(files.size() / batch + 1);
  IdleResolvers resolvers;
  ParallelFor("reading notes", batches.size(), 1, [&](size_t i) {
    auto resolver = resolvers.Take(snapshot);
    const auto rest = std::span(files).subspan(i * batch);
    batches[i].block = ExtractBatch(extractor, *resolver, rest.first(std::min(batch, rest.size())));
    resolvers.Put(std::move(resolver));
  });
  return batches.size() == 1 ? batches.front().block : Merge(extractor, batches);
}

std::shared_ptr<const ItemBlock> ItemBlock::Merge(const Extractor& extractor,
                                                  std::span<const ItemLayer> layers) {
  std::vector<ItemSource> sources;
  std::vector<uint32_t> starts(1);
  std::vector<InBlock> rows;
  for (const auto& [block, slot] : ShownSlots(layers)) {
    for (uint32_t row = block->FirstRow(slot); row < block->FirstRow(slot + 1); ++row)
      rows.push_back({block, row});
    sources.push_back(block->sources()[slot]);
    starts.push_back(static_cast<uint32_t>(rows.size()));
  }
  constexpr size_t kRowsWorthThreads = 4000;
  return EncodeBlock(extractor, sources, starts, rows.size() >= kRowsWorthThreads,
                     [&](size_t row, size_t column) {
                       return rows[row].block->column(column).cell(rows[row].index);
                     });
}

}  // namespace datanotes
