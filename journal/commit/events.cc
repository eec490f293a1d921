// The events of a commit.

#include <algorithm>
#include <deque>
#include <optional>
#include <unordered_map>

#include "journal/commit/table_events.h"
#include "journal/commit/transition.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

using Causes = std::unordered_map<NoteId, std::vector<const Violation*>>;

// What a hand edit newly broke, in its own note and in those that link to it.
std::string ViolationsJson(const Snapshot& after, std::span<const Violation* const> violations) {
  constexpr size_t kMostListed = 100;
  Json notes = Json::array();
  for (const Violation* violation : violations.first(std::min(violations.size(), kMostListed))) {
    const std::string path(after.Find(violation->where.note).value().path());
    if (notes.empty() || notes.back()["path"] != path) {
      notes.push_back({{"path", path}, {"violations", Json::array()}});
    }
    const Problem& problem = violation->problem;
    Json item = {{"code", problem.code}, {"message", problem.message}};
    if (!problem.name.empty())
      item[problem.code == "check" ? "constraint" : "column"] = problem.name;
    notes.back()["violations"].push_back(std::move(item));
  }
  Json fields = {{"violations", std::move(notes)}};
  if (violations.size() > kMostListed) fields["violations_total"] = violations.size();
  return Dump(fields);
}

// The state that a note had in `table` before it became unreadable, or 0.
StateId LastGoodState(Store& store, StateId unreadable, TableId table) {
  auto state = FindState(store, unreadable);
  while (state && state->kind == NoteKind::kUnreadable) state = FindState(store, state->previous);
  return state && state->table == table ? state->id : 0;
}

// The table among whose events a note is told of, which for a plain note is kNoTable.
std::optional<TableId> TableInFeed(const Transition& transition,
                                   const std::optional<NoteRef>& note) {
  const auto is_told = [&](const Snapshot& snapshot) {
    return HasEvents(snapshot.schema(), note->kind(), note->table(), note->path());
  };
  if (!note || !is_told(transition.before) || !is_told(transition.after)) return std::nullopt;
  return note->table();
}

void AddNoteEvents(const Transition& transition, const Transition::Note& note,
                   std::deque<Event>& events) {
  const auto from = TableInFeed(transition, note.before);
  const auto to = TableInFeed(transition, note.after);
  const StateId before = note.before ? note.before->header().state : 0;
  const StateId after = note.after ? note.after->header().state : 0;
  const bool both = note.before && note.after;
  const bool moved = both && note.before->path() != note.after->path();
  const bool edited = both && note.before->header().digest != note.after->header().digest;
  const auto add = [&](EventKind kind, TableId table, StateId old_state, StateId new_state) {
    events.push_back({.kind = kind, .table = table, .before = old_state, .after = new_state});
  };

  if (from && from == to) {
    const bool has_new_id = !moved && note.before->header().origin != note.after->header().origin;
    if (moved) add(EventKind::kMove, *to, before, after);
    if (edited || has_new_id) add(EventKind::kUpdate, *to, before, after);
    return;
  }
  // A metastore that is missing for a while must not look like the deletion of every row.
  const bool goes_with_table = both && !moved && !edited && from != kNoTable &&
                               transition.after.catalog().Find(note.table_before()) == nullptr;
  if (from && !goes_with_table) {
    const bool unreadable = note.after && note.after->kind() == NoteKind::kUnreadable;
    add(unreadable ? EventKind::kUnreadable : EventKind::kDelete, *from, before,
        unreadable ? after : 0);
  }
  if (!to) return;
  const bool recovered = note.before && note.before->kind() == NoteKind::kUnreadable;
  const StateId last_good = recovered ? LastGoodState(transition.before.store(), before, *to) : 0;
  add(last_good != 0 ? EventKind::kUpdate : EventKind::kInsert, *to, last_good, after);
}

}  // namespace

bool HasEvents(const Schema& schema, NoteKind kind, TableId table, std::string_view path) {
  return kind == NoteKind::kNote && (table != kNoTable || ArchiveOf(schema, path) == nullptr);
}

void AddEvents(const Transition& transition, LogEntry& entry) {
  if (transition.is_import()) return;
  std::deque<Event>& events = entry.events;
  if (entry.metastore) {
    events.push_back(
        {.kind = EventKind::kMetastore, .details = Dump(DescribeTableChanges(transition, entry))});
  }
  Causes causes;
  for (const Violation& violation : transition.violations) {
    causes[violation.where.cause].push_back(&violation);
  }
  for (const Transition::Note& note : transition.notes) {
    const size_t count = events.size();
    AddNoteEvents(transition, note, events);
    if (transition.by_hand() && events.size() > count) {
      events.back().violations = ViolationsJson(transition.after, causes[note.id()]);
    }
  }
  if (!transition.by_hand() && transition.after.schema().config.tool_calls) {
    events.push_back({.kind = EventKind::kToolCall});
  }
  for (Event& event : events) {
    event.commit = entry.commit.id;
    const auto version = std::ranges::find(entry.versions, event.table, &Version::table);
    if (version != entry.versions.end()) event.version = version->number;
  }
}

}  // namespace datanotes
