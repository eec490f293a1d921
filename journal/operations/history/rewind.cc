#include "journal/operations/history/rewind.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "journal/operations/cells.h"
#include "journal/operations/link_text.h"
#include "journal/rules/check.h"
#include "journal/rules/reach.h"
#include "journal/snapshot/past_vault.h"
#include "journal/snapshot/resolve.h"
#include "vault/error.h"
#include "vault/path.h"
#include "vault/progress.h"
#include "vault/text.h"

namespace datanotes {
namespace {

NoteId IdOrNone(const std::optional<NoteRef>& note) { return note ? note->id() : 0; }

// What a problem says, but for the name of its column, which may have been renamed.
std::string Nameless(const Problem& problem) {
  std::string message = problem.message;
  const size_t place = message.find(problem.name);
  return place != std::string::npos ? message.erase(place, problem.name.size()) : message;
}

// One note's links in one snapshot.
class LinksOf {
 public:
  LinksOf(Resolver& resolver, std::optional<NoteRef> note)
      : resolver_(resolver), note_(std::move(note)) {
    for (Link& link : note_ ? note_->links() : std::vector<Link>()) {
      targets_.insert(std::move(link.target));
    }
  }

  bool Has(const Link& link) const { return targets_.contains(link.target); }
  // These two need a link that the note has.
  const NoteRef& note() const { return note_.value(); }
  std::optional<NoteRef> Resolve(const Link& link) const { return resolver_.Resolve(note(), link); }

 private:
  Resolver& resolver_;
  std::optional<NoteRef> note_;
  std::unordered_set<std::string> targets_;
};

// A link means what it did before the step if it was there, and else what it did in the past. In a
// note that has its past text, one that names what it did then is left alone, even if that is
// nothing.
class LinkMender {
 public:
  LinkMender(const Snapshot& past, StateId past_states, const Edits& edits)
      : past_(past), past_states_(past_states), before_(edits.before()), after_(edits.now()) {}

  void Mend(Edits& edits, const NoteRef& note) {
    auto old = past_.snapshot().Find(note.id());
    if (old && (old->header().state == 0 || old->header().state > past_states_)) old.reset();
    const LinksOf past(past_, std::move(old));
    const LinksOf before(before_, before_.snapshot().Find(note.id()));
    const auto retarget = [&](const Link& link) { return NewTarget(note, link, past, before); };
    if (std::ranges::none_of(note.links(),
                             [&](const Link& link) { return retarget(link).has_value(); }))
      return;
    const std::string text = WritableText(edits.now(), note);
    edits.Change(note.id(), note.path(),
                 AboutNote(note.path(), [&] { return RetargetLinks(text, retarget); }));
    KeepGeneratedInStep(edits, note.id());
  }

 private:
  std::optional<std::string> NewTarget(const NoteRef& note, const Link& link, const LinksOf& past,
                                       const LinksOf& before) {
    const NoteId named = IdOrNone(after_.Resolve(note, link));
    if (past.Has(link) && past.note().header().digest == note.header().digest &&
        IdOrNone(past.Resolve(link)) == named) {
      return std::nullopt;
    }
    const LinksOf& source = before.Has(link) ? before : past;
    const auto meant = source.Has(link) ? source.Resolve(link) : std::nullopt;
    if (!meant || meant->id() == named) return std::nullopt;
    const auto file = after_.snapshot().Find(meant->id());
    const Column* column = ColumnOf(after_.snapshot(), note, link);
    if (!file || IsArchived(after_.snapshot(), *file) ||
        (column != nullptr && !column->generated.empty())) {
      return std::nullopt;
    }
    return TargetAfterMove(after_, link, {source.note(), *meant}, {note, *file});
  }

  Resolver past_;
  StateId past_states_;  // The highest id of a state that is truly of the past.
  Resolver before_;
  Resolver after_;
};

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
  for (const Former& former : notes) {
    const auto occupant = former.path ? snapshot.AtPath(*former.path) : std::nullopt;
    if (!occupant || occupant->id() == former.note) continue;
    if (leaving.contains(occupant->id())) {
      successors.emplace(occupant->id(), &former);
    } else {
      blocked.push_back(&former);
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
  constexpr size_t kMostListed = 20;
  if (conflicts.empty()) return;
  std::string listed;
  size_t count = 0;
  for (const auto& [path, message] : conflicts) {
    if (++count > kMostListed) break;
    listed += fmt::format("'{}': {}; ", path, message);
  }
  if (conflicts.size() > kMostListed) {
    listed += fmt::format("and {} more; ", conflicts.size() - kMostListed);
  }
  Fail(Code::kConstraint, "cannot {} because of {}: {}{}", what,
       conflicts.size() == 1 ? "a conflict" : "conflicts", listed, way_out);
}

const Snapshot& Rewind::then() {
  if (!then_) then_ = VaultAt(edits_.before(), commit_);
  return *then_;
}

void Rewind::PutBack(std::span<const Former> notes) {
  Place(notes);
  FollowLinks(notes);
}

void Rewind::Place(std::span<const Former> notes) {
  const Snapshot start = edits_.now();
  // All that move are lifted first, so that they may take each other's places.
  for (const Former& former : notes) {
    const auto note = start.Find(former.note);
    if (note && note->path() != former.path) edits_.Erase(former.note);
  }
  size_t done = 0;
  for (const Former& former : notes) {
    Report("putting notes back", done++, notes.size());
    if (!former.path) continue;
    const auto note = start.Find(former.note);
    if (note && note->path() == former.path) {
      edits_.Change(former.note, *former.path, former.text);
    } else {
      edits_.Create(*former.path, former.text, note ? &*note : nullptr, former.note, former.origin);
    }
  }
}

void Rewind::FollowLinks(std::span<const Former> notes) {
  const Snapshot after = edits_.now();
  std::map<NoteId, NoteRef> holders;
  std::set<std::string> names;
  for (const Former& former : notes) {
    const auto is = after.Find(former.note);
    if (!is) continue;
    if (!is->links().empty()) holders.emplace(former.note, *is);
    const auto was = edits_.before().Find(former.note);
    if (was && was->path() == is->path()) continue;
    if (was) names.insert(Fold(NoteNameOf(was->path())));
    names.insert(Fold(NoteNameOf(is->path())));
  }
  for (const std::string& name : names) {
    for (const NoteRef& holder : after.LinkingTo(name)) holders.emplace(holder.id(), holder);
  }
  if (holders.empty()) return;
  LinkMender mender(then(), commit_.last_state, edits_);
  size_t done = 0;
  for (const auto& [id, holder] : holders) {
    Report("following links", done++, holders.size());
    mender.Mend(edits_, holder);
  }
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
    if (std::ranges::all_of(problems, is_old)) edits_.vouched().as_is.push_back(id);
  }
}

}  // namespace datanotes
