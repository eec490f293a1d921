#include "journal/operations/put_off_links.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "journal/operations/cells.h"
#include "journal/rules/rulebook.h"
#include "vault/note/link_names.h"

namespace datanotes {
namespace {

// Whether all that the rules ask of a row's links in `property` is where they lead.
bool HasPlainLinks(const Snapshot& snapshot, const Table& table, const std::string& property) {
  const auto reads_others = [](const Column& column) {
    return !column.generated.empty() || !column.ref_by.is_null();
  };
  if (!table.constraints.empty() || std::ranges::any_of(table.columns, reads_others) ||
      !snapshot.catalog().Derived<Rulebook>().Of(table).linked_reads.empty()) {
    return false;
  }
  const auto index = table.FindColumn(property);
  if (!index) return true;
  const Column& column = table.columns[*index];
  const auto is_in = [&](const TableKey& key) {
    return std::ranges::count(key.columns, *index) > 0;
  };
  return column.type.type == Type::kList && column.type.items == Type::kLink && !column.acyclic &&
         !column.hierarchy && column.ref_where.is_null() && !IsKeyed(column) &&
         std::ranges::none_of(table.keys, is_in);
}

// Whether it has nothing that could pair up with the text around its link.
bool IsInertTarget(std::string_view target, const Link& link) {
  const std::string_view marks =
      link.kind == LinkKind::kWiki && link.property.empty() ? " -_./,'()&+!" : " -_./";
  return std::ranges::all_of(target, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           static_cast<unsigned char>(c) >= 0x80 || marks.find(c) != std::string_view::npos;
  });
}

void RetargetAll(Edits& edits, NoteId note, const std::vector<Backlog::Rewrite>& rewrites) {
  const auto key = [](const Link& link) {
    return std::tuple(link.target, link.property, link.kind);
  };
  std::map<decltype(key({})), std::string> targets;
  for (const auto& [link, target] : rewrites) {
    if (!link.target.empty()) targets[key(link)] = target;
  }
  if (targets.empty()) return;
  const NoteRef holder = edits.now().Find(note).value();
  edits.Change(note, holder.path(),
               RetargetLinks(holder.path(), edits.now().Text(holder), [&](const Link& link) {
                 const auto found = targets.find(key(link));
                 return found != targets.end() ? std::optional(found->second) : std::nullopt;
               }));
}

// The list gains items or loses some, and never both, since one could take the other's place.
void ChangeList(Edits& edits, const Backlog& backlog, NoteId note,
                const std::vector<Backlog::Rewrite>& rewrites) {
  const auto is_new = [](const Backlog::Rewrite& each) { return each.link.target.empty(); };
  const SharedMap<bool>& removals = backlog.RemovalsOf(note);
  if (removals.empty() && std::ranges::none_of(rewrites, is_new)) return;
  const NoteRef row = edits.now().Find(note).value();
  const Table& table = *edits.now().TableOf(row);
  const size_t index = table.GetColumn(backlog.Find(note)->property);
  const Column& column = table.columns[index];
  LinkGraph graph(edits.now());
  const auto leaves = [&](NoteId file) { return removals.Find(file) != nullptr; };
  Json links = removals.empty() ? ValueToJson(column.type, row.cell(index))
                                : LinksThatStay(graph, row, index, leaves);
  for (const Backlog::Rewrite& rewrite : rewrites) {
    if (is_new(rewrite)) links.push_back(rewrite.target);
  }
  const Value value = Converted(column, ValueFromJson(column.type, links));
  std::vector<std::optional<Cell>> cells(table.columns.size());
  cells[index] = Borrow(value);
  SetCells(edits, note, cells);
}

}  // namespace

void LetLag(Edits& edits, NoteId note, const std::string& property, Backlog::ListChanges list) {
  constexpr size_t kLeastLinkBytes = 512;
  const Snapshot& now = edits.now();
  const NoteRef holder = now.Find(note).value();
  if (holder.encoded_links().size() < kLeastLinkBytes || holder.kind() != NoteKind::kNote ||
      holder.header().state != 0) {
    return;
  }
  const Table* table = now.TableOf(holder);
  const auto has_filter = [](const Table* each) { return !each->where.is_null(); };
  if (std::ranges::any_of(now.schema().selecting, has_filter) ||
      (table != nullptr && !HasPlainLinks(now, *table, property))) {
    return;
  }
  // An item may be what an alias stands for, and then it cannot simply go.
  if (list.removals > 0 && now.Front(holder).find('*') != std::string::npos) return;
  edits.LetLag({holder, property, list});
}

void PutOffRetarget(Edits& edits, NoteId holder, const Link& link, std::string target) {
  const std::string& property = edits.backlog().Find(holder)->property;
  if ((!link.property.empty() && !SameName(link.property, property)) ||
      !IsInertTarget(link.target, link) || !IsInertTarget(target, link)) {
    throw BacklogInTheWay();
  }
  edits.backlog().PutOff(holder, {link, std::move(target)});
}

void PutOffAppend(Edits& edits, NoteId holder, const Column& list, const NoteRef& file,
                  std::string link) {
  Backlog& backlog = edits.backlog();
  backlog.RequireUnnamedBy(holder, file.path());
  const Backlog::Holder& lagging = *backlog.Find(holder);
  if (!lagging.list.appends || lagging.property != list.name ||
      !backlog.LinksOf(holder, LookupDigest(NoteNameOf(file.path()), 0)).empty()) {
    throw BacklogInTheWay();
  }
  backlog.PutOff(holder, {{.property = list.name}, std::move(link)});
}

void PutOffRemoval(Edits& edits, NoteId holder, const Column& list, const NoteRef& file) {
  Backlog& backlog = edits.backlog();
  backlog.RequireUnnamedBy(holder, file.path());
  if (backlog.Find(holder)->property != list.name) throw BacklogInTheWay();
  backlog.PutOffRemoval(holder, file);
}

Json LinksThatStay(LinkGraph& graph, const NoteRef& row, size_t column,
                   const std::function<bool(NoteId)>& leaves) {
  Json links = Json::array();
  graph.ForEachLink(row, column, [&](std::string_view link, const std::optional<NoteRef>& file) {
    if (!file || !leaves(file->id())) links.push_back(link);
  });
  return links;
}

void ClearBacklog(Edits& edits) {
  const Backlog backlog = std::exchange(edits.backlog(), {});
  for (const NoteId note : backlog.notes()) {
    const std::vector<Backlog::Rewrite> rewrites = backlog.RewritesOf(note);
    RetargetAll(edits, note, rewrites);
    ChangeList(edits, backlog, note, rewrites);
  }
}

}  // namespace datanotes
