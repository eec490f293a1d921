#include "journal/operations/keep_links.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/path.h"
#include "base/progress.h"
#include "journal/links/link_text.h"
#include "journal/operations/cells.h"
#include "journal/operations/matching.h"
#include "journal/operations/put_off_links.h"
#include "vault/note/link_names.h"

namespace datanotes {
namespace {

void RewriteLinks(Edits& edits, const NoteRef& holder, const Retarget& retarget) {
  if (!holder.header().has_text()) {
    RefuseNote(holder.path(),
               "its links must follow the change, but " + holder.problems().at(0).message);
  }
  const std::string text = edits.now().Text(holder);
  edits.Change(holder.id(), holder.path(), AboutNote(holder.path(), [&] {
                 return RetargetLinks(holder.path(), text, retarget);
               }));
  KeepGeneratedInStep(edits, holder.id());
}

// For a lagging holder. A row's rules are not asked, so each link must have named a file `placed`.
void PutOffLinks(Edits& edits, const Snapshot& before, const NoteRef& holder,
                 const std::unordered_set<NoteId>& placed,
                 const std::unordered_set<uint64_t>& names, const Retarget& retarget) {
  Resolver then(before);
  for (const uint64_t name : names) {
    for (const Link& link : edits.backlog().LinksOf(holder.id(), name)) {
      if (holder.table() != kNoTable) {
        const auto named = then.Resolve(holder, link);
        if (!named || !placed.contains(named->id())) throw BacklogInTheWay();
      }
      if (auto target = retarget(link))
        PutOffRetarget(edits, holder.id(), link, *std::move(target));
    }
  }
}

}  // namespace

void KeepLinks(Edits& edits, const Snapshot& before, std::span<const NoteId> placed,
               const LinkTargets& targets) {
  Resolver now(edits.now());
  const Snapshot& after = now.snapshot();
  const std::unordered_set<NoteId> own(placed.begin(), placed.end());
  std::unordered_set<uint64_t> names;  // As digests: a link too many is only looked at.
  std::set<NoteId> holders;
  const auto disturb = [&](const NoteRef& note) {
    const std::string_view name = NoteNameOf(note.path());
    if (!names.insert(LookupDigest(name, 0)).second) return;
    for (const NoteRef& holder : after.LinkingTo(name)) holders.insert(holder.id());
  };
  for (const NoteId note : placed) {
    const auto is = after.Find(note);
    if (!is) continue;
    holders.insert(note);
    const auto was = before.Find(note);
    if (was && was->path() == is->path()) continue;
    if (was) disturb(*was);
    disturb(*is);
  }

  size_t done = 0;
  for (const NoteId id : holders) {
    Report("following links", done++, holders.size());
    const NoteRef holder = after.Find(id).value();
    const bool is_placed = own.contains(id);
    const auto retarget = [&](const Link& link) {
      const bool disturbed = is_placed || names.contains(LookupDigest(NoteNameOf(link.target), 0));
      return disturbed ? targets(now, holder, link) : std::nullopt;
    };
    if (edits.backlog().Find(id) != nullptr) {
      PutOffLinks(edits, before, holder, own, names, retarget);
      continue;
    }
    const std::vector<Link> links = holder.links();
    const auto first =
        std::ranges::find_if(links, [&](const Link& link) { return retarget(link).has_value(); });
    if (first == links.end()) continue;
    RewriteLinks(edits, holder, retarget);
    if (!is_placed) LetLag(edits, id, first->property);
  }
  FollowMovesInFilters(edits, before, after, placed);
}

std::optional<std::string> UncapturedTarget(Resolver& before, Resolver& now, const NoteRef& holder,
                                            const Link& link) {
  const auto was = before.snapshot().Find(holder.id());
  const auto meaning = was ? MeaningOf(before, *was, link) : std::nullopt;
  if (!meaning || IsArchived(before.snapshot(), meaning->to)) return std::nullopt;
  const Column* column = ColumnOf(before.snapshot(), meaning->from, link);
  if (column != nullptr && column->ref != nullptr) {
    const TableId ref = before.snapshot().catalog().IdOf(*column->ref);
    const auto named = now.Resolve(holder, link);
    if (meaning->to.table() != ref && named && named->table() == ref) return std::nullopt;
  }
  return NewTarget(now, holder, link, meaning);
}

void PreventCapture(Edits& edits, const Snapshot& before, NoteId note) {
  const NoteRef added = edits.now().Find(note).value();
  if (before.Named(NoteNameOf(added.path()), 1).empty()) return;
  // One that replaces a row which its transaction deleted is the heir to that row's links.
  if (const auto old = edits.start().AtPath(added.path())) {
    const auto deleted = before.Find(old->id());
    if (!deleted || IsArchived(before, *deleted)) return;
  }
  Resolver then(before);
  KeepLinks(edits, before, {&note, 1}, [&](Resolver& now, const NoteRef& holder, const Link& link) {
    return UncapturedTarget(then, now, holder, link);
  });
}

}  // namespace datanotes
