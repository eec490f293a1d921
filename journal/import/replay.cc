#include "journal/import/replay.h"

#include <algorithm>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "base/link_files.h"
#include "base/path.h"
#include "base/progress.h"
#include "journal/capture/identify.h"
#include "journal/capture/observe.h"
#include "journal/capture/renames.h"
#include "journal/commit/recorder.h"
#include "journal/links/resolve.h"
#include "journal/snapshot/derived_id.h"
#include "journal/store/collector.h"
#include "platform/parallel.h"

namespace datanotes {
namespace {

constexpr size_t kImportBatch = 32;

// A submodule's files are no part of this repository, and a made-up tree may hold any path.
bool IsVaultFile(const GitChange& change) {
  const std::string& path = change.path;
  return change.type != FileType::kMissing && change.type != FileType::kFolder &&
         IsSurveyed(path) && !path.starts_with('/') && !path.ends_with('/') &&
         path.find("//") == std::string::npos;
}

// Why `text` is not what the file held, though git has no other; empty if it is.
std::string_view WhyNotTheText(const std::optional<std::string>& text) {
  using namespace std::string_view_literals;
  if (!text) return "it is longer than a note may be";
  if (text->starts_with("version https://git-lfs.github.com/spec/v1\noid ")) {
    return "git holds only a Git LFS pointer to its text";
  }
  return text->starts_with("\0GITCRYPT\0"sv) ? "git holds its text only as git-crypt encrypted it"
                                             : "";
}

std::shared_ptr<Record> RecordOfChange(const Catalog& catalog, GitChange& change) {
  if (!IsVaultFile(change)) return nullptr;
  if (auto unread = UnreadRecord({.path = change.path, .type = change.type})) return unread;
  if (const std::string_view why = WhyNotTheText(change.text); !why.empty()) {
    const NoteKind kind = IsNotePath(change.path) ? NoteKind::kUnreadable : NoteKind::kAttachment;
    return std::make_shared<Record>(
        TextlessRecord(kind, change.path, {Unreadable(1, std::string(why))}));
  }
  return std::make_shared<Record>(
      ReadRecord(catalog, change.path, *std::move(change.text), NoteLinks::kSkip));
}

// One without a digest is known by its path and its problems alone.
bool IsSameFile(const NoteRef& known, const NoteHeader& header, std::string_view problems) {
  return known.kind() == header.kind && known.header().digest == header.digest &&
         (header.digest != 0 || known.encoded_problems() == problems);
}

// Gathers what lies between a snapshot and the next state of its files, as one commit.
class NextCommit {
 public:
  NextCommit(const Snapshot& snapshot, const PastMetastores::File& metastore)
      : snapshot_(snapshot),
        edits_{.catalog = snapshot.shared_catalog(),
               .last_identity = snapshot.head().last_identity} {
    if (metastore.IsOf(snapshot.schema())) return;
    edits_.catalog = snapshot.catalog().Next(ParseSchema(metastore.path, metastore.text), {}, [&] {
      return NextIdentity(edits_.last_identity, Author::kHand);
    });
  }

  const Catalog& catalog() const { return *edits_.catalog; }
  const std::shared_ptr<const Catalog>& shared_catalog() const { return edits_.catalog; }
  bool empty() const {
    return edits_.written.empty() && departed_.empty() &&
           edits_.catalog == snapshot_.shared_catalog();
  }

  // What is at `path` now; null for nothing.
  void Put(std::string_view path, const std::shared_ptr<Record>& record) {
    const auto known = snapshot_.AtExactPath(path);
    if (known && record && IsSameFile(*known, *record, record->problems)) return;
    if (known && replaced_.insert(known->id()).second) departed_.push_back(*known);
    if (record) edits_.written.push_back(record);
  }

  // Git's word that `record` was at `from`. Where the text has changed too, an id counts for more.
  void SuggestMove(std::string_view from, const std::shared_ptr<Record>& record, bool unchanged) {
    const auto old = snapshot_.AtExactPath(from);
    if (!old || IsNotePath(from) != IsNotePath(record->path)) return;
    (unchanged ? sure_moves_ : likely_moves_).push_back({*old, record});
  }

  Snapshot Commit(Authorship authorship, size_t& moves) && {
    FollowTableRenames(snapshot_, edits_, replaced_);
    Follow(sure_moves_);
    departed_ = Identify(snapshot_, departed_, catalog(), edits_.written);
    std::erase_if(likely_moves_, [&](const SuggestedMove& move) { return HaveTwoIds(move); });
    Follow(likely_moves_);
    for (const NoteRef& gone : departed_) edits_.removed.push_back(gone.id());
    moves += std::ranges::count_if(edits_.written, [&](const auto& record) {
      return record->note != 0 && snapshot_.Find(record->note)->path() != record->path;
    });
    CompleteEdits(snapshot_, edits_, std::move(replaced_));
    // Nobody scans an import's snapshots, so they are folded only to bound their memory.
    constexpr CommitId kCommitsPerFold = 1024;
    const bool may_fold = snapshot_.head().commit % kCommitsPerFold == 0 ||
                          authorship.origin != CommitOrigin::kImport;
    edits_.authorship = std::move(authorship);
    return RecordCommit(snapshot_, std::move(edits_), {.may_fold = may_fold}).snapshot;
  }

 private:
  struct SuggestedMove {
    NoteRef from;
    std::shared_ptr<Record> to;
  };

  bool HaveTwoIds(const SuggestedMove& move) const {
    const Table* table = catalog().Find(move.to->table);
    return table != nullptr && !IsNull(move.to->cells[table->id_cell()]) &&
           move.from.table() != kNoTable && !HasDerivedId(snapshot_, move.from);
  }

  // Takes the moves of which neither end is spoken for.
  void Follow(const std::vector<SuggestedMove>& moves) {
    if (moves.empty()) return;
    std::unordered_set<NoteId> left;
    for (const NoteRef& note : departed_) left.insert(note.id());
    for (const SuggestedMove& move : moves) {
      if (move.to->note == 0 && left.erase(move.from.id()) != 0) Succeed(*move.to, move.from);
    }
    std::erase_if(departed_, [&](const NoteRef& note) { return !left.contains(note.id()); });
  }

  const Snapshot& snapshot_;
  Changeset edits_;
  std::vector<NoteRef> departed_;
  std::unordered_set<NoteId> replaced_;
  std::vector<SuggestedMove> sure_moves_;
  std::vector<SuggestedMove> likely_moves_;
};

}  // namespace

bool IsReadAtImport(const std::string& path) {
  return (IsNotePath(path) || LinkFileAt(path)) && IsSurveyed(path);
}

void IncomingCommit::ReadNotes(const std::shared_ptr<const Catalog>& through) {
  const bool current = std::exchange(catalog, through) == through;
  records.resize(changes.size());
  const size_t batch = current ? changes.size() + 1 : kImportBatch;
  ParallelFor("reading notes", changes.size(), batch, [&](size_t i) {
    if (current && changes[i].type != FileType::kMissing) return;
    if (records[i] && records[i]->text) changes[i].text = *records[i]->text;
    records[i] = RecordOfChange(*through, changes[i]);
  });
}

Replay::Replay(std::shared_ptr<Store> store) : snapshot_(std::move(store)) {}

// The recorder raises a time that is no later than the last. One in the future would have it raise
// all that follow, so that is lowered: to the present if a clock was a little fast, and otherwise
// to just after the last.
Instant Replay::DateCommit(Instant claimed) {
  const Instant last = snapshot_.head().at;
  const Instant now = Now();
  if (claimed > now || claimed < last - last % 1000) ++counts_.times_changed;
  const bool unbelievable = claimed > now + kDayMs && last != 0;
  return std::max(unbelievable ? last : std::min(claimed, now), last + 1);
}

void Replay::Add(IncomingCommit commit, const std::string& id,
                 const PastMetastores::File& metastore) {
  const Instant at = DateCommit(commit.at);
  NextCommit next(snapshot_, metastore);
  commit.ReadNotes(next.shared_catalog());

  std::unordered_set<std::string_view> filled;
  for (size_t i = 0; i < commit.changes.size(); ++i) {
    const GitChange& change = commit.changes[i];
    const std::shared_ptr<Record>& record = commit.records[i];
    if (record && !filled.insert(change.path).second) continue;  // Twice in a made-up tree.
    next.Put(change.path, record);
    if (change.type == FileType::kFolder && IsSurveyed(change.path)) ++counts_.submodules;
    if (!record) continue;
    record->stamp.modified = at * kNanosecondsPerMillisecond;
    if (!change.moved_from.empty()) {
      next.SuggestMove(change.moved_from, record, change.moved_unchanged);
    }
    if (change.type == FileType::kSymlink) ++counts_.symlinks;
    if (record->kind == NoteKind::kUnreadable) ++counts_.unreadable_notes;
  }
  Json details = {{"summary", commit.subject}, {"user_name", commit.author}, {"git_commit", id}};
  snapshot_ = std::move(next).Commit(
      {.at = at, .details = std::move(details), .origin = CommitOrigin::kImport}, counts_.moves);
  ++counts_.revisions;
}

void Replay::Finish(const Snapshot& present, bool needed) {
  NextCommit next(snapshot_, {present.schema().path, present.schema().text});
  for (const NoteRef& known : snapshot_.All()) {
    if (present.AtExactPath(known.path())) continue;
    next.Put(known.path(), nullptr);
    ++counts_.differing_files;
  }
  for (const NoteRef& file : present.All()) {
    CheckInterrupt();
    const auto known = snapshot_.AtExactPath(file.path());
    if (known && IsSameFile(*known, file.header(), file.encoded_problems())) continue;
    std::string path(file.path());
    const auto record = std::make_shared<Record>(
        file.header().digest != 0
            ? ReadRecord(next.catalog(), std::move(path), present.Text(file), NoteLinks::kSkip)
            : TextlessRecord(file.kind(), std::move(path), file.problems()));
    record->stamp = file.header().stamp;
    next.Put(file.path(), record);
    ++counts_.differing_files;
  }
  if (next.empty() && !needed) return;
  snapshot_ = std::move(next).Commit({.at = Now(),
                                      .details = {{"summary", "the vault as the import found it"}},
                                      .origin = CommitOrigin::kFirstLook},
                                     counts_.moves);
}

}  // namespace datanotes
