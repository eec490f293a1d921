#include "journal/operations/tables/relocation.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/operations/cells.h"
#include "journal/operations/placement.h"
#include "vault/note/file_name.h"
#include "vault/schema/pattern.h"

namespace datanotes {
namespace {

// A note and where it belongs, without ".md" or a "-2".
struct Destination {
  NoteRef note;
  std::string stem;
};

bool LiesUnder(std::string_view path, std::string_view folder) {
  return IsUnder(Fold(path), Fold(folder));
}

// `path`, which lies under `from` in some spelling, as the same path under `to`.
std::string Rebased(std::string_view path, std::string_view from, std::string_view to) {
  if (from == to) return std::string(path);
  for (auto depth = std::ranges::count(from, '/'); depth >= 0; --depth) {
    path.remove_prefix(path.find('/') + 1);
  }
  return JoinPath(to, path);
}

std::string RowStem(const Table& table, const Table& planned, const NoteRef& row) {
  const bool renamed = planned.filename != table.filename && !planned.filename.empty();
  const std::string name = renamed ? FillPath(planned, planned.filename, row) : "";
  const std::string_view file = renamed ? FileNameOf(name) : NoteNameOf(row.path());
  if (!LiesUnder(row.path(), table.folder)) return JoinPath(FolderOf(row.path()), file);

  // A file name may make folders too, as {day:YYYY/MM/DD} does.
  const auto nests = [](const Table& each) { return each.filename.find('/') != std::string::npos; };
  if (planned.partition == table.partition && !(renamed && (nests(table) || nests(planned)))) {
    return JoinPath(FolderOf(Rebased(row.path(), table.folder, planned.folder)), file);
  }
  return nests(planned) ? PatternStem(planned, row) : JoinPath(PartitionFolder(planned, row), file);
}

std::vector<Destination> Destinations(const Snapshot& snapshot, const Table& table,
                                      const Table& planned) {
  std::vector<Destination> destinations;
  const auto add = [&](const NoteRef& note, std::string stem) {
    if (stem != WithoutMd(note.path())) destinations.push_back({note, std::move(stem)});
  };
  for (const NoteRef& row : snapshot.Rows(table)) {
    CheckInterrupt();
    add(row, AboutNote(row.path(), [&] { return RowStem(table, planned, row); }));
  }
  if (planned.archive == table.archive) return destinations;
  for (const NoteRef& note : snapshot.Rows(kNoTable)) {
    if (note.kind() != NoteKind::kNote || !LiesUnder(note.path(), table.archive)) continue;
    add(note, Rebased(WithoutMd(note.path()), table.archive, planned.archive));
  }
  return destinations;
}

}  // namespace

std::vector<Move> PlanRelocation(const Snapshot& snapshot, const Table& table,
                                 const Table& planned) {
  if (planned.folder == table.folder && planned.archive == table.archive &&
      planned.filename == table.filename && planned.partition == table.partition) {
    return {};
  }
  const std::vector<Destination> destinations = Destinations(snapshot, table, planned);
  std::unordered_set<NoteId> leaving;
  for (const Destination& destination : destinations) leaving.insert(destination.note.id());

  std::unordered_set<std::string> claimed;
  const auto taken = [&](const std::string& path) {
    const auto holder = snapshot.AtPath(path);
    return claimed.contains(Fold(path)) || (holder && !leaving.contains(holder->id()));
  };
  std::vector<Move> moves;
  moves.reserve(destinations.size());
  for (const Destination& destination : destinations) {
    CheckInterrupt();
    moves.push_back({destination.note.id(), FreePath(destination.stem, taken)});
    claimed.insert(Fold(moves.back().to));
  }
  return moves;
}

void FollowChangedValues(Edits& edits, const Table& table) {
  for (const NoteId note : edits.changed()) {
    CheckInterrupt();
    const std::optional<NoteRef> was = edits.before().Find(note);
    const std::optional<NoteRef> row = edits.now().Find(note);
    const Table* own = row ? edits.now().TableOf(*row) : nullptr;
    if (!was || own == nullptr || own->index != table.index || was->table() != row->table())
      continue;
    const std::string path =
        AboutNote(row->path(), [&] { return PathAfterUpdate(edits.now(), table, *was, *row, ""); });
    MoveNotes(edits, std::array{Move{note, path}});
  }
}

}  // namespace datanotes
