// Reading the past of notes.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "functions/families.h"
#include "journal/history/history.h"
#include "journal/history/note_changes.h"
#include "journal/history/operation_name.h"
#include "journal/history/past_vault.h"
#include "journal/store/log.h"
#include "journal/store/note_states.h"
#include "vault/note/unified_diff.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

class NoteChangeRows final : public Rows {
 public:
  NoteChangeRows(Snapshot snapshot, std::unique_ptr<NoteChanges> changes)
      : snapshot_(std::move(snapshot)), changes_(std::move(changes)) {}

  bool Next() override {
    auto next = changes_->Next();
    if (!next) return false;
    change_ = *std::move(next);
    return true;
  }

  Value Get(size_t column) override {
    enum : uint8_t {
      kRevision,
      kTimestamp,
      kChange,
      kPath,
      kOldPath,
      kOperation,
      kSummary,
      kUserName,
      kMigrationId,
      kText,
      kOldText,
      kDiff,
    };
    const auto& before = change_.before;
    const auto& after = change_.after;
    const bool moved = before && after && before->path != after->path;
    switch (column) {
      case kRevision:
        return change_.revision;
      case kTimestamp:
        return FormatInstant(commit().at);
      case kChange:
        return !before ? "create" : !after ? "delete" : moved ? "move" : "update";
      case kPath:
        return (after ? after : before)->path;
      case kOldPath:
        return moved ? before->path : Value();
      case kOperation:
        return OperationName(commit());
      case kSummary:
        return JsonField(DetailsOf(commit()), "summary");
      case kUserName:
        return JsonField(DetailsOf(commit()), "user_name");
      case kMigrationId:
        return TextUnlessEmpty(commit().migration_id);
      case kText:
        return TextOf(after);
      case kOldText:
        return TextOf(before);
      case kDiff:
        return Diff();
      default:
        return int64_t{CanRead(before) && CanRead(after) ? 1 : 0};
    }
  }

 private:
  const Commit& commit() {
    if (commit_.id != change_.revision) {
      commit_ = FindCommit(snapshot_.store(), change_.revision).value_or(Commit());
    }
    return commit_;
  }

  bool CanRead(const std::optional<State>& side) const {
    return !side || (side->digest != 0 && !IsHole(snapshot_, *side));
  }

  // Bytes that are not UTF-8 are no text to SQL, as in list_notes.
  Value TextOf(const std::optional<State>& side) const {
    if (!side) return {};
    std::string text = KeptText(snapshot_, *side);
    return FindInvalidUtf8(text) == std::string::npos ? Value(std::move(text)) : Value();
  }

  std::string Diff() const {
    const auto& before = change_.before;
    const auto& after = change_.after;
    const std::string old = before ? KeptText(snapshot_, *before) : "";
    const std::string now = after ? KeptText(snapshot_, *after) : "";
    return UnifiedDiff(before ? std::optional(DiffSide{before->path, old}) : std::nullopt,
                       after ? std::optional(DiffSide{after->path, now}) : std::nullopt);
  }

  Snapshot snapshot_;
  std::unique_ptr<NoteChanges> changes_;
  NoteChange change_;
  Commit commit_;
};

// The revisions that may meet the statement's conditions.
RevisionRange RevisionsWanted(const Snapshot& snapshot, const Lookups& lookups) {
  RevisionRange range;
  const auto narrow = [&](CommitId oldest, CommitId newest) {
    range = {std::max(range.oldest, oldest), std::min(range.newest, newest)};
  };
  // The last revision by the time of a hint, less `earlier`.
  const auto by_time = [&](const std::string& hint, Instant earlier) -> std::optional<CommitId> {
    const auto instant = ParseInstant(HintFor<std::string>(lookups, hint).value_or(""));
    if (!instant) return std::nullopt;
    return CommitAtTime(snapshot.store(), *instant - earlier, snapshot.head().commit)
        .value_or(Commit())
        .id;
  };
  for (const std::string& hint : {std::string("revision"), LeastOf("revision")}) {
    if (const auto least = HintFor<int64_t>(lookups, hint)) narrow(*least, range.newest);
  }
  for (const std::string& hint : {std::string("revision"), MostOf("revision")}) {
    if (const auto most = HintFor<int64_t>(lookups, hint)) narrow(range.oldest, *most);
  }
  for (const std::string& hint : {std::string("timestamp"), LeastOf("timestamp")}) {
    if (const auto before = by_time(hint, 1)) narrow(*before + 1, range.newest);
  }
  for (const std::string& hint : {std::string("timestamp"), MostOf("timestamp")}) {
    if (const auto last = by_time(hint, 0)) narrow(range.oldest, *last);
  }
  if (const auto id = HintFor<std::string>(lookups, "migration_id")) {
    const CommitId revision = History(snapshot).FindMigration(*id).value_or(Commit()).id;
    narrow(revision, revision);
  }
  return range;
}

std::unique_ptr<Rows> ListNoteHistory(Session& session, const Arguments& arguments,
                                      const Lookups& lookups) {
  const Snapshot snapshot = session.database().ReadWithStore();
  const RevisionRange range = RevisionsWanted(snapshot, lookups);
  std::optional<std::vector<NoteId>> notes;
  if (arguments.size() != 0) {
    notes = NotesMeantBy(snapshot, KnownSpelling(snapshot, SafePath(arguments.Text("path"))));
  } else if (const auto path = HintFor<std::string>(lookups, "path")) {
    notes = NotesOnceAt(snapshot, *path);
  }
  return std::make_unique<NoteChangeRows>(
      snapshot, notes ? ChangesOfNotes(snapshot, range, *notes) : ChangesOfVault(snapshot, range));
}

}  // namespace

void AddNoteHistoryFunctions(Functions& functions) {
  functions.tables.push_back(
      {.declaration = {.name = "note_history",
                       .optional = {"path"},
                       .summary =
                           "Each change of each note, or of one through its moves, newest first. "
                           "The hidden columns text, old_text and diff show what changed.",
                       .example = "SELECT revision, change, operation FROM note_history LIMIT 3;"},
       .columns = {{.name = "revision",
                    .type = "INTEGER",
                    .lookup = true,
                    .range = true,
                    .descending = true},
                   {.name = "timestamp",
                    .type = "TEXT",
                    .lookup = true,
                    .range = true,
                    .descending = true,
                    .instant = true},
                   {"change", "TEXT"},
                   {.name = "path", .type = "TEXT", .lookup = true},
                   {"old_path", "TEXT"},
                   {"operation", "TEXT"},
                   {"summary", "TEXT"},
                   {"user_name", "TEXT"},
                   {.name = "migration_id", .type = "TEXT", .lookup = true},
                   {.name = "text", .type = "TEXT", .hidden = true},
                   {.name = "old_text", .type = "TEXT", .hidden = true},
                   {.name = "diff", .type = "TEXT", .hidden = true},
                   {.name = "kept", .type = "INTEGER", .hidden = true}},
       .rows = ListNoteHistory});
}

}  // namespace datanotes
