#include "journal/snapshot/vault_columns.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "platform/parallel.h"

namespace datanotes {
namespace {

struct SegmentShape {
  TableId table;
  uint32_t columns;
};

Cell TrailingCell(const NoteRef& note, size_t which) {
  switch (which) {
    case Segment::kPath:
      return note.path();
    case Segment::kClaim:
      return note.claim();
    case Segment::kLinks:
      return note.encoded_links();
    default:
      return note.encoded_problems();
  }
}

// One column of one segment, to be encoded.
struct ColumnJob {
  std::span<const NoteRef> notes;
  size_t column;
  size_t cell_count;
  CodedColumn::Encoding encoding;

  void Run() {
    const auto cell = [&](size_t row) {
      // Records lie all over the heap, and each is read once for every column.
      constexpr size_t kAhead = 8;
      if (row + 2 * kAhead < notes.size() && notes[row + kAhead].record() &&
          notes[row + 2 * kAhead].record()) {
        __builtin_prefetch(&notes[row + 2 * kAhead].record()->cells);
        if (column < cell_count) notes[row + kAhead].record()->cells.Prefetch(column);
      }
      return column < cell_count ? notes[row].cell(column)
                                 : TrailingCell(notes[row], column - cell_count);
    };
    // Only a table's own columns and the path are ever filtered.
    const bool filtered = column < cell_count ? notes.front().table() != kNoTable
                                              : column == cell_count + Segment::kPath;
    encoding = CodedColumn::Encode(
        notes.size(), cell, filtered ? CodedColumn::Order::kSorted : CodedColumn::Order::kUnsorted);
  }
};

void PutFilings(std::string& bytes, std::span<const VaultColumns::Filing> filings) {
  const size_t count = std::bit_ceil(filings.size() / 4 + 1);
  std::vector<uint32_t> starts(count + 1);
  for (const auto& filing : filings) ++starts[(filing.key & (count - 1)) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  PutArray<uint32_t>(bytes, starts);
  PutRoomFor<VaultColumns::Filing>(bytes, filings.size(), [&](VaultColumns::Filing* sorted) {
    for (const auto& filing : filings) sorted[starts[filing.key & (count - 1)]++] = filing;
  });
}

}  // namespace

std::string VaultColumns::Encode(const Head& head, const Catalog& catalog,
                                 std::span<const NoteRef> notes, std::span<const Filing> filings) {
  std::vector<SegmentShape> shapes;
  std::vector<ColumnJob> jobs;
  for (auto rest = notes; !rest.empty();) {
    const TableId id = rest.front().table();
    const auto end = std::partition_point(rest.begin(), rest.end(),
                                          [&](const NoteRef& note) { return note.table() == id; });
    const Table* table = catalog.Find(id);
    const size_t cell_count = table != nullptr ? table->cell_count() : 1;
    shapes.push_back({id, static_cast<uint32_t>(cell_count + Segment::kTrailingCount)});
    for (size_t column = 0; column < shapes.back().columns; ++column) {
      jobs.push_back({{rest.begin(), end}, column, cell_count, {}});
    }
    rest = {end, rest.end()};
  }
  constexpr size_t kNotesWorthThreads = 2000;
  ParallelFor("building columns", jobs.size(),
              notes.size() < kNotesWorthThreads ? jobs.size() + 1 : 1,
              [&](size_t i) { jobs[i].Run(); });

  size_t size = notes.size() * sizeof(NoteHeader) + 2 * filings.size_bytes() + 1024;
  for (const ColumnJob& job : jobs) size += job.encoding.most_bytes() + 2 * kArrayAlignment;
  std::string bytes;
  bytes.reserve(size);
  PutOne(bytes, head);
  PutArray<SegmentShape>(bytes, shapes);
  for (ColumnJob& job : jobs) {
    if (job.column == 0) {
      PutRoomFor<NoteHeader>(bytes, job.notes.size(), [&](NoteHeader* headers) {
        std::ranges::transform(job.notes, headers, &NoteRef::header);
      });
    }
    std::move(job.encoding).AppendTo(bytes);
  }
  PutFilings(bytes, filings);
  return bytes;
}

VaultColumns::VaultColumns(std::string bytes) : bytes_(std::move(bytes)) {
  ArrayReader reader(bytes_);
  head_ = &reader.One<Head>();
  for (const SegmentShape& shape : reader.Array<SegmentShape>()) {
    RequireIntact(shape.columns >= Segment::kTrailingCount);
    RequireIntact(segments_.empty() || segments_.back().table < shape.table);
    Segment& segment = segments_.emplace_back();
    segment.table = shape.table;
    segment.first_slot = size_;
    segment.headers = reader.Array<NoteHeader>();
    RequireIntact(std::all_of(segment.headers.begin(), segment.headers.end(),
                              [&](const NoteHeader& note) { return note.table == shape.table; }));
    for (uint32_t i = 0; i < shape.columns; ++i) {
      segment.columns.emplace_back(reader, segment.size());
    }
    size_ += segment.size();
  }
  buckets_ = reader.Array<uint32_t>();
  filings_ = reader.Array<Filing>();
  RequireIntact(buckets_.size() > 1 && std::has_single_bit(buckets_.size() - 1) &&
                std::is_sorted(buckets_.begin(), buckets_.end()) &&
                buckets_.back() == filings_.size());
  RequireIntact(std::all_of(filings_.begin(), filings_.end(),
                            [&](const Filing& filing) { return filing.slot < size_; }));
}

void VaultColumns::SetProblemCount(uint32_t slot, size_t count) {
  // The header lies in bytes_, which is ours to change.
  const_cast<NoteHeader&>(At(slot).header()).problem_count = static_cast<uint32_t>(count);
}

const Segment* VaultColumns::FindSegment(TableId table) const {
  const auto found =
      std::partition_point(segments_.begin(), segments_.end(),
                           [&](const Segment& other) { return other.table < table; });
  return found != segments_.end() && found->table == table ? &*found : nullptr;
}

NoteRef VaultColumns::At(uint32_t slot) const {
  const auto segment = std::partition_point(
      segments_.begin(), segments_.end(),
      [&](const Segment& other) { return other.first_slot + other.size() <= slot; });
  return {*segment, slot - segment->first_slot};
}

}  // namespace datanotes
