#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/progress.h"
#include "journal/commit/changeset.h"
#include "journal/history/past_vault.h"
#include "journal/links/resolve.h"
#include "journal/operations/history/history_operations.h"
#include "journal/operations/history/rewind.h"

namespace datanotes {
namespace {

// What it takes to make the vault as it was.
class VaultRestore {
 public:
  VaultRestore(Edits& edits, const Commit& revision)
      : edits_(edits),
        now_(edits.now()),
        then_(ReadPastVault(now_, revision).snapshot),
        revision_(revision) {}

  // Whatever differs is in the overlay of the past.
  void Plan() {
    const std::vector<NoteId> files = then_.OverlaidNotes();
    size_t done = 0;
    for (const NoteId file : files) {
      Report("reading history", done++, files.size());
      const auto was = then_.Find(file);
      const auto is = now_.Find(file);
      if (was && (!is || !IsUnchanged(*was, *is))) PlanReturn(*was, is);
      if (is && !was && IsNote(*is) && !StandsIn(*is) && IsMadeLater(file)) later_.push_back(file);
    }
    std::ranges::sort(returning_, {}, &Former::path);
  }

  // Takes out of `returning_` those whose place stays taken.
  void TrashLaterNotes() {
    for (const NoteId note : later_) edits_.Trash(note);
    FindTakenPaths(edits_.now(), returning_, conflicts_);
  }

  void PutBack() {
    if (!SameCatalog(now_.catalog(), then_.catalog())) {
      RestoreMetastore(edits_, then_.catalog(),
                       now_.catalog().RenamesBetween(Catalog::kNow, revision_.id));
    }
    PlaceFiles(edits_, returning_);
    for (const Former& former : returning_) {
      // An archive is its table's, and stays when it is empty.
      const auto file = now_.Find(former.note);
      if (file && !IsArchived(now_, *file)) edits_.TakeFolderAlong(former.note);
    }
  }

  const Conflicts& conflicts() const { return conflicts_; }
  size_t trashed() const { return later_.size(); }
  std::vector<std::string>& missing() { return missing_; }

 private:
  static bool IsNote(const NoteRef& file) {
    return file.kind() == NoteKind::kNote || file.kind() == NoteKind::kUnreadable;
  }

  static bool IsUnchanged(const NoteRef& was, const NoteRef& is) {
    return was.is_kept() && was.path() == is.path() && was.header().digest == is.header().digest;
  }

  // Whether a file that is gone had this one's path and bytes, as after a checkout and back. The
  // one then stands for the other.
  bool StandsIn(const NoteRef& file) const {
    const auto was = then_.AtExactPath(file.path());
    return was && !now_.Find(was->id()) && IsUnchanged(*was, file);
  }

  bool IsMadeLater(NoteId note) const { return !MayHaveExisted(edits_.start(), revision_, note); }

  void PlanReturn(const NoteRef& was, const std::optional<NoteRef>& is) {
    const std::string path(was.path());
    const auto heir = is ? std::nullopt : now_.AtExactPath(path);
    if (heir && !then_.Find(heir->id()) && IsUnchanged(was, *heir)) return;
    const bool had_text = was.header().digest != 0;
    if (!was.is_kept()) {
      conflicts_.emplace(path, kTextNotKept);
    } else if (!had_text && IsNote(was) && (!is || is->header().digest != 0)) {
      conflicts_.emplace(path, "it could not be read at that time, so its text was not kept");
    } else if (had_text && is && is->header().digest == 0) {
      conflicts_.emplace(is->path(), kTextWouldBeLost);
    } else if (had_text) {
      returning_.push_back({was.id(), path, then_.Text(was), OriginOf(was.header().origin, path)});
    } else if (!is) {
      missing_.push_back(path);
    } else if (is->path() != path) {
      returning_.push_back({.note = was.id(), .path = path, .only_moves = true});
    }
  }

  Edits& edits_;
  Snapshot now_;  // As the step began.
  Snapshot then_;
  const Commit& revision_;
  std::vector<Former> returning_;
  std::vector<NoteId> later_;
  std::vector<std::string> missing_;  // Files that are gone, and whose bytes we never keep.
  Conflicts conflicts_;
};

}  // namespace

Operation RestoreDatabase(Edits& edits, const Commit& revision, OnRewindConflict on_conflict) {
  Operation operation{.op = kRestoreDatabase,
                      .summary = fmt::format("restore the vault to revision {}", revision.id),
                      .answer = RevisionUsed(revision)};
  VaultRestore restore(edits, revision);
  restore.Plan();
  restore.TrashLaterNotes();
  if (on_conflict == OnRewindConflict::kRefuse) {
    RefuseConflicts(
        restore.conflicts(), operation.summary,
        R"(choose another revision, or pass '{"skip_conflicts": true}' to restore the rest)");
  } else {
    operation.answer["conflicts"] = ConflictsAsJson(restore.conflicts());
  }
  restore.PutBack();
  if (restore.conflicts().empty()) {
    edits.check_scope().as_it_was = true;
  } else {
    Rewind(edits, revision).ExcuseOldProblems();
  }

  operation.answer["notes_trashed"] = restore.trashed();
  std::ranges::sort(restore.missing());
  if (!restore.missing().empty()) operation.answer["missing"] = restore.missing();
  return operation;
}

}  // namespace datanotes
