#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "vault/note/dates.h"

// The rows of the store, which sql/store.sql explains. An id of 0 means none. Enumerators are
// stored by number, so their order is part of the format.
namespace datanotes {

using CommitId = int64_t;
using StateId = int64_t;
using TextId = int64_t;
// Notes and tables draw their identities from one sequence.
using NoteId = uint32_t;
using TableId = uint32_t;

inline constexpr TableId kNoTable = 0;

enum class NoteKind : uint8_t {
  kNote,
  kUnreadable,  // Not permitted, not UTF-8, or past a limit.
  kSkipped,     // A symlink, a conflict copy, or a folder that cannot be listed.
  kAttachment,  // Any other file. Links find it by its path. Only a LinkFile's text is kept.
};

// Why history does not keep a state's text.
enum class Loss : uint8_t { kNone, kHistoryOff, kVacuumed };

struct State {
  StateId id = 0;
  NoteId note = 0;
  StateId previous = 0;
  TableId table = kNoTable;
  NoteKind kind = NoteKind::kNote;
  std::string path;
  TextId front = 0;
  std::optional<TextId> body;
  uint64_t digest = 0;
  uint64_t origin = 0;  // As in journal/snapshot/derived_id.h.
  // Only of what is not read as a note, and so has no text here. Encoded as in a Record.
  std::string problems;
  std::string links;
  CommitId since = 0;
  CommitId until = 0;
  Loss loss = Loss::kNone;

  // If not, its text is no part of history, though an undo or an event may hold it for a while.
  bool kept() const { return loss == Loss::kNone; }
  // Whether all that is left of it is that the file was there.
  bool is_hole() const { return !body && digest == 0; }
};

enum class CommitOrigin : uint8_t {
  kSql,
  kHand,
  kImport,     // A commit of git's.
  kFirstLook,  // The vault as it was found. A file that it adds may have been there long before.
};

struct Commit {
  CommitId id = 0;
  Instant at = 0;
  std::string op;  // Of a commit by SQL.
  std::string migration_id;
  bool undoable = false;  // Whether it is a migration whose states are held for undo.
  std::string details;
  StateId last_state = 0;
  uint32_t last_identity = 0;
  CommitOrigin origin = CommitOrigin::kSql;
  // Some change of its has left the log, by an erasure or into a hole, so it cannot be undone.
  bool incomplete = false;
};

// Where the log ends.
struct Head {
  CommitId commit = 0;
  Instant at = 0;
  StateId last_state = 0;
  uint32_t last_identity = 0;
  int64_t last_seq = 0;
};

struct MetastoreState {
  CommitId commit = 0;
  std::string path;
  TextId text = 0;
};

struct TableName {
  TableId table = kNoTable;
  std::string name;
  CommitId since = 0;
  CommitId until = 0;
};

struct ColumnRename {
  TableId table = kNoTable;
  CommitId commit = 0;
  std::string from;
  std::string to;
};

struct Version {
  TableId table = kNoTable;
  int64_t number = 0;
  CommitId commit = 0;
  std::string operation;
  StateId first_state = 0;
  StateId last_state = 0;
  int64_t inserted = 0;
  int64_t updated = 0;
  int64_t deleted = 0;
  bool metadata_changed = false;
  std::optional<int64_t> violations;
  std::optional<Instant> ended;
  // Read from its commit, and ignored when appending.
  Instant at = 0;
  StateId newest_state = 0;
};

enum class EventKind : uint8_t {
  kInsert,
  kUpdate,
  kDelete,
  kMove,
  kMetastore,
  kUnreadable,
  kToolCall,
  kErased,  // Holds the place of an erased note's event, and is shown to nobody.
};

struct Event {
  int64_t seq = 0;
  CommitId commit = 0;
  EventKind kind = EventKind::kInsert;
  TableId table = kNoTable;
  StateId before = 0;
  StateId after = 0;
  std::string violations;  // The event's `violations` and `violations_total`, as a JSON object.
  std::optional<int64_t> version;
  std::string details;  // JSON, or empty.
  std::string carried;  // Likewise. One that came from a replaced store has this, and no states.
};

}  // namespace datanotes
