#include "journal/read_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "journal/commit/changeset.h"
#include "journal/store/log.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

[[noreturn]] void RefuseStale(std::string_view what) {
  throw StaleRead(Code::kBusy,
                  fmt::format("database is locked: '{}' has changed since this transaction, or an "
                              "unfinished SELECT, began to read; end that and run it again",
                              what));
}

bool SameNote(const std::optional<NoteRef>& a, const std::optional<NoteRef>& b) {
  if (!a || !b) return !a && !b;
  return a->header().digest == b->header().digest && a->path() == b->path() &&
         a->table() == b->table();
}

}  // namespace

void ReadSet::Add(const Snapshot& state, TableId table) {
  if (!state_) state_ = state;
  if (std::ranges::find(tables_, table) == tables_.end()) tables_.push_back(table);
}

void ReadSet::AddEverything(const Snapshot& state) {
  if (!state_) state_ = state;
  everything_ = true;
}

void ReadSet::MoveTo(const Snapshot& state) {
  if (state_) state_ = state;
}

void ReadSet::Clear() {
  state_.reset();
  tables_.clear();
  everything_ = false;
}

bool ReadSet::Covers(const std::optional<NoteRef>& note) const {
  return note && (everything_ || std::ranges::find(tables_, note->table()) != tables_.end());
}

bool ReadSet::Redefined(const Snapshot& now) const {
  const Catalog& read = state_.value().catalog();
  if (SameCatalog(read, now.catalog())) return false;
  return everything_ || std::ranges::any_of(tables_, [&](TableId table) {
           const Table* was = read.Find(table);
           const Table* is = now.catalog().Find(table);
           return was != nullptr && (is == nullptr || !ReadsAlike(*was, *is));
         });
}

void ReadSet::RequireUnchanged(const Snapshot& now) const {
  if (!state_) return;
  const Snapshot& read = *state_;
  Store& store = now.store();
  // A stand-in for the store numbers its notes and commits in its own way.
  if (&read.store() != &store) RefuseStale("the vault's store");
  if (read.head().commit == now.head().commit) return;
  if (Redefined(now))
    RefuseStale(now.schema().path.empty() ? read.schema().path : now.schema().path);
  auto notes = NotesChangedSince(store, read.head().commit);
  if (!notes) RefuseStale("the vault's history");
  for (const State& state : PresentStates(store, read.head().last_state)) {
    notes->push_back(state.note);
  }
  for (const NoteId note : *notes) {
    const auto was = read.Find(note);
    const auto is = now.Find(note);
    if (SameNote(was, is)) continue;
    if (Covers(was)) RefuseStale(was->path());
    if (Covers(is)) RefuseStale(is->path());
  }
}

}  // namespace datanotes
