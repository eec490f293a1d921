#include "journal/draft/edits.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/snapshot/derived_id.h"
#include "platform/env.h"
#include "platform/spelling.h"
#include "vault/note/file_name.h"
#include "vault/schema/metastore_paths.h"

namespace datanotes {
namespace {

// `wanted` as a path to which `note` may go.
std::string VacantPath(Draft& draft, Files& files, NoteId note, std::string_view wanted) {
  const Snapshot& snapshot = draft.now;
  std::string path = SafePath(wanted);
  if (!IsNotePath(path) || IsConflictCopy(path)) {
    Fail(Code::kConstraint,
         "'{}' cannot be a note's path: it must end in .md and not look like a conflict copy",
         path);
  }
  if (const auto other = snapshot.AtPath(path); other && other->id() != note) {
    Fail(Code::kConstraint, "the path '{}' is taken by '{}'; choose another", path, other->path());
  }
  if (!snapshot.AtPath(path) && snapshot.AtPath(StubOf(path))) {
    Fail(Code::kConstraint,
         "the path '{}' is taken by a note that is in iCloud; download it, or choose another",
         path);
  }
  if (!draft.spelling) draft.spelling = std::make_shared<Spelling>(files);
  path = JoinPath(draft.spelling->OfFolder(FolderOf(path)), FileNameOf(path));
  for (auto folder = FolderOf(path); !folder.empty(); folder = FolderOf(folder)) {
    if (snapshot.AtExactPath(folder)) {
      Fail(Code::kConstraint,
           "cannot put a note in '{}': it is a file, a symlink or unreadable; choose another path",
           folder);
    }
  }
  return path;
}

}  // namespace

Edits::Edits(Draft draft, Files& files)
    : draft_(std::move(draft)),
      before_(draft_.now),
      files_(files),
      webhook_changes_before_(draft_.webhook_changes.size()) {}

NoteId Edits::Create(std::string_view path, std::string text, const NoteRef* like, NoteId identity,
                     uint64_t origin) {
  const bool revives = identity != 0 && !now().Find(identity);
  const NoteId note = revives ? identity : NextIdentity(draft_.last_identity, Author::kSql);
  Put(note, VacantPath(draft_, files_, note, path), std::move(text), like, origin);
  return note;
}

void Edits::Change(NoteId note, std::string_view path, std::string text) {
  const NoteRef old = now().Find(note).value();
  if (!old.header().has_text()) {
    const Problems problems = old.problems();
    Fail(Code::kConstraint, "cannot change '{}': {}", old.path(),
         problems.empty() ? "it is not a note" : problems.front().message);
  }
  if (path == old.path() && Digest(text) == old.header().digest) return;
  Put(note, path == old.path() ? std::string(path) : VacantPath(draft_, files_, note, path),
      std::move(text), &old, KeptOrigin(now(), old));
}

void Edits::Erase(NoteId note) { Apply(now().shared_catalog(), {{{note, nullptr}}}); }

void Edits::SetMetastore(std::string text, const TableIds& identities) {
  if (text == now().schema().text && identities.empty()) return;
  if (text.size() > kMaxMetastoreBytes) {
    Fail(Code::kTooBig, "the metastore would pass its limit of {} MB", kMaxMetastoreBytes >> 20U);
  }
  std::string path = now().schema().path;
  if (path.empty()) path = draft_.start.schema().path;
  if (path.empty()) path = kFirstMetastorePath;
  if (text.empty()) path.clear();
  auto catalog =
      now().catalog().Next(ParseSchema(std::move(path), std::move(text)), identities,
                           [&] { return NextIdentity(draft_.last_identity, Author::kSql); });
  const std::vector<datanotes::Change> changes = now().Reread(*catalog);
  Apply(std::move(catalog), changes);
}

void Edits::NoteRename(TableId table, std::string from, std::string to) {
  Apply(now().catalog().WithRenames({{{table, 0, std::move(from), std::move(to)}}}), {});
}

std::vector<NoteId> Edits::changed() const {
  std::vector<NoteId> notes = changed_;
  std::sort(notes.begin(), notes.end());
  notes.erase(std::unique(notes.begin(), notes.end()), notes.end());
  return notes;
}

Draft Edits::Finish(const Operation& operation) && {
  if (now() == before_ && draft_.webhook_changes.size() == webhook_changes_before_) {
    return std::move(draft_);
  }
  Enforce(before_, now(), changed(), check_scope_, draft_.deferred_problems);
  AddStep(draft_, operation);
  return std::move(draft_);
}

void Edits::Put(NoteId note, std::string path, std::string text, const NoteRef* like,
                uint64_t origin) {
  Record record = ReadRecord(now().catalog(), std::move(path), std::move(text));
  if (!record.has_text()) {
    Fail(Code::kConstraint, "'{}' would be unreadable: {}", record.path,
         DecodeProblems(record.problems).front().message);
  }
  record.note = note;
  GiveOrigin(now(), record, origin);
  record.stamp = {.size = std::ssize(*record.text), .modified = env().Now()};
  if (like != nullptr) {
    record.front = like->header().front;
    record.body = like->header().body;
  }
  Apply(now().shared_catalog(), {{{note, std::make_shared<const Record>(std::move(record))}}});
}

void Edits::Apply(std::shared_ptr<const Catalog> catalog,
                  std::span<const datanotes::Change> changes) {
  CheckInterrupt();
  if (catalog != now().shared_catalog()) outlived_.push_back(now().shared_catalog());
  draft_.now = now().With(now().head(), std::move(catalog), changes);
  for (const datanotes::Change& change : changes) {
    changed_.push_back(change.note);
    if (draft_.touched.Find(change.note) == nullptr) draft_.touched.Set(change.note, true);
  }
}

}  // namespace datanotes
