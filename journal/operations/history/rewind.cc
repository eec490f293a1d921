#include "journal/operations/history/rewind.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/history/past_vault.h"
#include "journal/links/link_text.h"
#include "journal/links/resolve.h"
#include "journal/operations/keep_links.h"
#include "journal/rules/check.h"
#include "journal/rules/reach.h"
#include "vault/note/note.h"

namespace datanotes {
namespace {

// What a problem says, but for the name of its column, which may have been renamed.
std::string Nameless(const Problem& problem) {
  std::string message = problem.message;
  const size_t place = message.find(problem.name);
  return place != std::string::npos ? message.erase(place, problem.name.size()) : message;
}

// What the links of one note after another meant in one snapshot.
class FormerLinks {
 public:
  // Notes count only in a committed state up to `last_state`, if it is given.
  explicit FormerLinks(Snapshot snapshot, std::optional<StateId> last_state = std::nullopt)
      : resolver_(std::move(snapshot)), last_state_(last_state) {}

  // `holder` as it was, if it had the link.
  std::optional<NoteRef> Holder(const NoteRef& holder, const Link& link) {
    if (std::exchange(id_, holder.id()) != holder.id()) {
      was_ = resolver_.snapshot().Find(id_);
      const StateId state = was_ ? was_->header().state : 0;
      if (last_state_ && (state == 0 || state > *last_state_)) was_.reset();
      targets_ = std::unordered_set<std::string>();
      for (Link& old : was_ ? was_->links() : std::vector<Link>()) {
        targets_.insert(std::move(old.target));
      }
    }
    return targets_.contains(link.target) ? was_ : std::nullopt;
  }

  std::optional<Meaning> MeaningIn(const NoteRef& holder, const Link& link) {
    const auto was = Holder(holder, link);
    return was ? MeaningOf(resolver_, *was, link) : std::nullopt;
  }

 private:
  Resolver resolver_;
  std::optional<StateId> last_state_;
  NoteId id_ = 0;
  std::optional<NoteRef> was_;
  std::unordered_set<std::string> targets_;
};

// A link means what it did before the step if it was there, and else what it did in the past. In a
// note that has its past text, one that names what it did then goes on so, even if that is nothing.
std::optional<Meaning> MeaningAfterRewind(FormerLinks& past, FormerLinks& before, Resolver& now,
                                          const NoteRef& holder, const Link& link) {
  auto then = past.MeaningIn(holder, link);
  const auto was = past.Holder(holder, link);
  if (was && was->header().digest == holder.header().digest) {
    const auto named = now.Resolve(holder, link);
    if ((then ? then->file : 0) == (named ? named->id() : 0)) return then;
  }
  const auto last = before.Holder(holder, link);
  if (!last) return then;
  auto meaning = before.MeaningIn(holder, link);
  if (!then || FolderOf(last->path()) == FolderOf(holder.path())) return meaning;
  // A note goes to an archive, or is moved by hand, with its relative links as they are.
  const bool astray =
      !meaning || (IsArchived(now.snapshot(), *last) &&
                   (IsExplicitlyRelative(link.target) || link.kind == LinkKind::kHtml));
  return astray ? then : meaning;
}

// The file at `path`, ignoring case, or in the place of one of its folders.
std::optional<NoteRef> FileInTheWay(const Snapshot& snapshot, std::string_view path) {
  auto file = snapshot.AtPath(path);
  for (path = FolderOf(path); !file && !path.empty(); path = FolderOf(path)) {
    file = snapshot.AtExactPath(path);
  }
  return file;
}

}  // namespace

void FindTakenPaths(const Snapshot& snapshot, std::vector<Former>& notes, Conflicts& conflicts) {
  std::unordered_set<NoteId> leaving;
  for (const Former& former : notes) {
    const auto note = snapshot.Find(former.note);
    if (note && note->path() != former.path) leaving.insert(former.note);
  }
  // A note that cannot move stands in the way of the one that was to take its place.
  std::unordered_multimap<NoteId, const Former*> successors;
  std::vector<const Former*> blocked;
  std::unordered_set<std::string> claimed;
  for (const Former& former : notes) {
    if (!former.path) continue;
    const auto note = snapshot.Find(former.note);
    if (note && note->path() == former.path) continue;
    const auto occupant = FileInTheWay(snapshot, *former.path);
    const bool free = !occupant || occupant->id() == former.note;
    if ((!free && !leaving.contains(occupant->id())) ||
        !claimed.insert(Fold(*former.path)).second) {
      blocked.push_back(&former);
    } else if (!free) {
      successors.emplace(occupant->id(), &former);
    }
  }
  std::unordered_set<NoteId> staying;
  for (size_t i = 0; i < blocked.size(); ++i) {
    staying.insert(blocked[i]->note);
    conflicts.emplace(blocked[i]->path.value_or(""), "its path is taken by another file");
    while (auto next = successors.extract(blocked[i]->note)) blocked.push_back(next.mapped());
  }
  std::erase_if(notes, [&](const Former& former) { return staying.contains(former.note); });
}

void RefuseConflicts(const Conflicts& conflicts, std::string_view what, std::string_view way_out) {
  if (conflicts.empty()) return;
  Fail(Code::kConstraint, "cannot {} because of {}: {}; {}", what,
       conflicts.size() == 1 ? "a conflict" : "conflicts",
       ListRefusals(std::vector<Refusal>(conflicts.begin(), conflicts.end())), way_out);
}

Json ConflictsAsJson(const Conflicts& conflicts) {
  Json list = Json::array();
  for (const auto& [path, message] : conflicts)
    list.push_back({{"path", path}, {"message", message}});
  return list;
}

Json RevisionUsed(const Commit& revision) {
  return {{"revision", revision.id}, {"timestamp", FormatInstant(revision.at)}};
}

void RestoreMetastore(Edits& edits, const Catalog& past, std::span<const ColumnRename> renames) {
  TableIds identities;
  for (const Table& table : past.schema().tables) identities[table.full_name] = past.IdOf(table);
  edits.SetMetastore(past.schema().text, identities);
  for (const ColumnRename& back : renames) edits.NoteRename(back.table, back.from, back.to);
}

void PlaceFiles(Edits& edits, std::span<const Former> files) {
  const Snapshot start = edits.now();
  // All that move are lifted first, so that they may take each other's places. So are those that
  // cannot be read, now or as they were, which Edits::Change refuses.
  for (const Former& former : files) {
    const auto file = start.Find(former.note);
    if (file && (file->path() != former.path || !file->header().has_text() ||
                 ParseNote(former.text).unreadable)) {
      edits.Erase(former.note);
    }
  }
  size_t done = 0;
  for (const Former& former : files) {
    Report("putting notes back", done++, files.size());
    if (!former.path) continue;
    const auto file = start.Find(former.note);
    if (former.only_moves) {
      edits.Move(file.value(), *former.path);
    } else if (edits.now().Find(former.note)) {
      edits.Change(former.note, *former.path, former.text);
    } else {
      edits.Create(*former.path, former.text, file ? &*file : nullptr, former.note, former.origin);
    }
  }
}

const Snapshot& Rewind::then() {
  if (!then_) then_ = VaultAt(edits_.before(), commit_);
  return *then_;
}

void Rewind::PutBack(std::span<const Former> notes) {
  PlaceFiles(edits_, notes);
  FollowLinks(notes);
}

void Rewind::PutBackExactly(const Former& note) {
  PlaceFiles(edits_, {&note, 1});
  FollowLinks({&note, 1}, note.note);
}

void Rewind::FollowLinks(std::span<const Former> notes, NoteId exact) {
  std::vector<NoteId> placed;
  placed.reserve(notes.size());
  for (const Former& former : notes) placed.push_back(former.note);
  FormerLinks before(edits_.before());
  std::optional<FormerLinks> past;  // Made on first use, since a past vault is costly.
  const auto targets = [&](Resolver& now, const NoteRef& holder,
                           const Link& link) -> std::optional<std::string> {
    if (holder.id() == exact) return std::nullopt;
    if (!past) past.emplace(then(), commit_.last_state);
    const auto meaning = MeaningAfterRewind(*past, before, now, holder, link);
    const auto file = meaning ? now.snapshot().Find(meaning->file) : std::nullopt;
    return file && !IsArchived(now.snapshot(), *file) ? NewTarget(now, holder, link, meaning)
                                                      : std::nullopt;
  };
  KeepLinks(edits_, edits_.before(), placed, targets);
}

void Rewind::ExcuseOldProblems() {
  std::map<NoteId, Problems> arising;
  for (Violation& violation : NewViolations(edits_.before(), edits_.now(), edits_.changed())) {
    arising[violation.where.note].push_back(std::move(violation.problem));
  }
  if (arising.empty()) return;
  Checker checker(then());
  for (const auto& [id, problems] : arising) {
    const auto note = then().Find(id);
    const Problems old = note ? checker.Check(*note) : Problems();
    const auto is_old = [&](const Problem& problem) {
      return std::ranges::find(old, Nameless(problem), Nameless) != old.end();
    };
    if (std::ranges::all_of(problems, is_old)) {
      edits_.check_scope().as_is.push_back(id);
    } else if (std::ranges::count(problems, "broken_link", &Problem::code) != 0) {
      edits_.check_scope().advice =
          "Or restore what it links to first, if need be between BEGIN and COMMIT, or use "
          "restore_database";
    }
  }
}

}  // namespace datanotes
