#include "journal/search/coverage.h"

#include <algorithm>
#include <utility>

#include "journal/search/searched_note.h"

namespace datanotes {

void Coverage::Assign(uint64_t fingerprint, NoteId note) {
  const auto found = places_.find(fingerprint);
  if (found == places_.end()) {
    if (note != 0) {
      missing_[fingerprint] = note;
    } else {
      missing_.erase(fingerprint);
    }
    return;
  }
  const auto [part, row] = found->second;
  const IndexPart::Entry& entry = part->index->entries()[row];
  const int64_t more = (note != 0 ? 1 : 0) - (part->notes[row] != 0 ? 1 : 0);
  part->notes[row] = note;
  part->live_cost += more * entry.cost;
  part->live_words += more * entry.words;
  part->live_rows += more;
}

void Coverage::MoveTo(const Snapshot& snapshot) {
  const auto enter = [&](const NoteRef& note) {
    if (IsSearched(note)) Assign(FingerprintOf(note), note.id());
  };
  const auto changed = snapshot_ ? snapshot.ChangedSince(*snapshot_->Mark()) : std::nullopt;
  if (changed) {
    for (const NoteId id : *changed) {
      const auto old = snapshot_->Find(id);
      if (old && IsSearched(*old)) Assign(FingerprintOf(*old), 0);
    }
    for (const NoteId id : *changed) {
      if (const auto note = snapshot.Find(id)) enter(*note);
    }
  } else {
    missing_.clear();
    for (Part& part : parts_) {
      std::ranges::fill(part.notes, 0);
      part.live_cost = part.live_words = part.live_rows = 0;
    }
    snapshot.ForEach(enter);
  }
  snapshot_ = snapshot;
}

void Coverage::Add(std::unique_ptr<IndexPart> index) {
  const auto entries = index->entries();
  Part& part = parts_.emplace_back(Part{std::move(index), std::vector<NoteId>(entries.size())});
  for (size_t row = 0; row < entries.size(); ++row) {
    const uint64_t fingerprint = entries[row].fingerprint;
    part.cost += entries[row].cost;
    places_.try_emplace(fingerprint, Place{&part, row});
    if (const auto awaited = missing_.extract(fingerprint)) Assign(fingerprint, awaited.mapped());
  }
}

void Coverage::DropIf(const std::function<bool(const Part&)>& unwanted) {
  parts_.remove_if([&](const Part& part) {
    if (!unwanted(part)) return false;
    for (size_t row = 0; row < part.notes.size(); ++row) {
      const uint64_t fingerprint = part.index->entries()[row].fingerprint;
      const auto place = places_.find(fingerprint);
      if (place != places_.end() && place->second.part == &part) places_.erase(place);
      if (part.notes[row] != 0) missing_[fingerprint] = part.notes[row];
    }
    return true;
  });
}

std::vector<NoteRef> Coverage::Missing() const {
  std::vector<NoteRef> notes;
  notes.reserve(missing_.size());
  for (const auto& [fingerprint, note] : missing_) notes.push_back(snapshot().Find(note).value());
  return notes;
}

}  // namespace datanotes
