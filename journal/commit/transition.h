#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "journal/rules/reach.h"
#include "journal/snapshot/snapshot.h"
#include "journal/store/log.h"

namespace datanotes {

// A commit as the snapshots on its two sides. Its versions and events are read from this.
struct Transition {
  struct Note {
    std::optional<NoteRef> before;
    std::optional<NoteRef> after;

    NoteId id() const { return after ? after->id() : before->id(); }
    TableId table_before() const { return before ? before->table() : kNoTable; }
    TableId table_after() const { return after ? after->table() : kNoTable; }
  };

  const Snapshot& before;
  const Snapshot& after;
  CommitOrigin origin;
  std::string op;  // Of a commit by SQL.
  std::vector<Note> notes;
  std::vector<Violation> violations;  // Of hand edits.

  bool by_hand() const { return origin != CommitOrigin::kSql; }
  // Whether it takes in what was done before we came, which is news to nobody.
  bool is_import() const {
    return origin == CommitOrigin::kImport || origin == CommitOrigin::kFirstLook;
  }
};

// Adds a version of each table that changed and keeps history, and ends the history of those that
// have stopped keeping one.
void AddVersions(const Transition& transition, LogEntry& entry);

// Whether the feed tells of such a file. Only a note has events, and an archived row has none.
bool HasEvents(const Schema& schema, NoteKind kind, TableId table, std::string_view path);

// Adds the commit's events to the feed, once it has its versions.
void AddEvents(const Transition& transition, LogEntry& entry);

}  // namespace datanotes
