#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "journal/search/part.h"
#include "journal/snapshot/snapshot.h"

namespace datanotes {

// Which row of which part stands for each note of one snapshot. No search sees any other row.
class Coverage {
 public:
  struct Part {
    std::unique_ptr<IndexPart> index;
    std::vector<NoteId> notes;  // By row; 0 if it stands for none.
    uint64_t cost = 0;
    // Of the rows that stand for a note.
    uint64_t live_cost = 0;
    uint64_t live_words = 0;
    uint64_t live_rows = 0;
  };

  // Costs only what differs from the last snapshot, if that has the same columns.
  void MoveTo(const Snapshot& snapshot);
  const Snapshot& snapshot() const { return snapshot_.value(); }

  const std::list<Part>& parts() const { return parts_; }
  void Add(std::unique_ptr<IndexPart> index);
  void DropIf(const std::function<bool(const Part&)>& unwanted);

  // The notes that no part holds.
  std::vector<NoteRef> Missing() const;

 private:
  struct Place {
    Part* part;
    size_t row;
  };

  // Has `fingerprint` stand for `note`, or for none if that is 0.
  void Assign(uint64_t fingerprint, NoteId note);

  std::optional<Snapshot> snapshot_;
  std::list<Part> parts_;
  // Both by fingerprint. Of two rows that have the same, the first has the place.
  std::unordered_map<uint64_t, Place> places_;
  std::unordered_map<uint64_t, NoteId> missing_;
};

}  // namespace datanotes
