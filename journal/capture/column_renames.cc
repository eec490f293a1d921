#include "journal/capture/column_renames.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/progress.h"
#include "base/text.h"
#include "journal/history/past_catalog.h"
#include "journal/store/log.h"
#include "journal/store/texts/texts.h"
#include "vault/note/note.h"

namespace datanotes {
namespace {

// A column of a table as it was, and one of the table as it is.
struct ColumnPair {
  const Column* from;
  const Column* to;
  bool in_place;     // The two have one place and, but for the name, one definition.
  bool reuses_name;  // One of the two names is in both tables, as in a swap.
};

bool DefinedAlike(const Column& a, const Column& b) {
  Json renamed = a.definition;
  renamed["name"] = b.definition.at("name");
  return renamed == b.definition;
}

std::vector<ColumnPair> PossibleRenames(const Table& was, const Table& is) {
  std::vector<ColumnPair> pairs;
  const auto in_place = [&](size_t i, size_t k) {
    return i == k && DefinedAlike(was.columns[i], is.columns[k]);
  };
  for (size_t i = 0; i < was.columns.size(); ++i) {
    const Column& from = was.columns[i];
    const auto kept = is.FindColumn(from.name);
    for (size_t k = 0; kept != i && k < is.columns.size(); ++k) {
      const bool replaces = !kept && !was.FindColumn(is.columns[k].name);
      if (replaces || in_place(i, k))
        pairs.push_back({&from, &is.columns[k], in_place(i, k), !replaces});
    }
  }
  return pairs;
}

// How the values of some columns have gone from key to key in a table's notes.
class ValueMoves {
 public:
  explicit ValueMoves(const std::vector<ColumnPair>& pairs) {
    for (const ColumnPair& pair : pairs) {
      sources_.insert(Fold(pair.from->name));
      targets_.insert(Fold(pair.to->name));
    }
  }

  bool HasTarget(std::string_view text) const {
    return std::ranges::any_of(ValuesOf(text),
                               [&](const auto& entry) { return targets_.contains(entry.first); });
  }

  // Counts one note's edit.
  void Add(std::string_view before, std::string_view after) {
    CheckInterrupt();
    Values lost = ValuesOf(before);
    Values gained = ValuesOf(after);
    std::erase_if(lost, [&](const auto& entry) {
      const auto now = gained.find(entry.first);
      if (now == gained.end() || now->second != entry.second) return false;
      gained.erase(now);
      return true;
    });
    for (const auto& [key, value] : gained) ++gains_[key];
    for (const auto& [from, value] : lost) {
      ++losses_[from];
      for (const auto& [to, other] : gained) {
        if (other == value) ++moves_[{from, to}][value];
      }
    }
  }

  struct Count {
    int64_t moved = 0;
    int64_t telling = 0;   // Those but for the commonest value, which a default might give.
    int64_t contrary = 0;  // The notes that lost the one key or gained the other, but not so.
  };

  Count CountOf(const ColumnPair& pair) {
    const std::pair keys(Fold(pair.from->name), Fold(pair.to->name));
    Count count;
    int64_t commonest = 0;
    for (const auto& [value, notes] : moves_[keys]) {
      count.moved += notes;
      commonest = std::max(commonest, notes);
    }
    count.telling = count.moved - commonest;
    count.contrary = std::max(losses_[keys.first], gains_[keys.second]) - count.moved;
    return count;
  }

 private:
  // Digests, by folded key.
  using Values = std::map<std::string, uint64_t>;

  Values ValuesOf(std::string_view text) const {
    Values values;
    for (const Property& property : ParseNote(text).properties) {
      std::string key = Fold(property.key);
      if (!sources_.contains(key) && !targets_.contains(key)) continue;
      const yaml::Node& node = property.value;
      if (IsNull(ValueFromYaml({.type = Type::kJson}, node).value)) continue;
      const bool scalar = node.kind == yaml::Node::Kind::kScalar;
      values[std::move(key)] = Digest(scalar ? node.scalar : Dump(yaml::ToJson(node)));
    }
    return values;
  }

  std::set<std::string> sources_;
  std::set<std::string> targets_;
  std::map<std::string, int64_t> losses_;
  std::map<std::string, int64_t> gains_;
  std::map<std::pair<std::string, std::string>, std::unordered_map<uint64_t, int64_t>> moves_;
};

void CountWritten(const Snapshot& snapshot, const Changeset& changeset, TableId table,
                  ValueMoves& moves) {
  for (const auto& record : changeset.written) {
    const auto old = record->table == table ? snapshot.Find(record->note) : std::nullopt;
    if (old && old->table() == table) moves.Add(snapshot.Front(*old), *record->text);
  }
}

// Counts, for each other row that has a new key already, the recent edit that brought it.
void CountEarlier(const Snapshot& snapshot, const Changeset& changeset, TableId table,
                  ValueMoves& moves) {
  constexpr int kMostEdits = 4;
  std::unordered_set<NoteId> written;
  for (const auto& record : changeset.written) written.insert(record->note);
  Store& store = snapshot.store();
  for (const NoteRef& row : snapshot.Rows(table)) {
    CheckInterrupt();
    if (written.contains(row.id())) continue;
    std::string after = snapshot.Front(row);
    auto state = moves.HasTarget(after) ? FindState(store, row.header().state) : std::nullopt;
    for (int edits = 0; state && edits < kMostEdits; ++edits) {
      state = FindState(store, state->previous);
      if (!state || state->table != table) break;
      std::string before = ReadText(store, state->front);
      if (!moves.HasTarget(before)) {
        moves.Add(before, after);
        break;
      }
      after = std::move(before);
    }
  }
}

// Whether the new name is one that the old column has had.
bool IsTakenBack(const Catalog& catalog, TableId table, const ColumnPair& pair) {
  std::string name = pair.from->name;
  for (const ColumnRename& back : catalog.RenamesBetween(Catalog::kNow, 0)) {
    name = RenamedColumn({&back, 1}, table, std::move(name));
    if (SameName(name, pair.to->name)) return true;
  }
  return false;
}

// Keeps the pairs that the notes bear out, unless two of them claim one column.
void KeepEvident(std::vector<ColumnPair>& pairs, const Catalog& catalog, TableId table,
                 ValueMoves& moves) {
  std::erase_if(pairs, [&](const ColumnPair& pair) {
    const auto [moved, telling, contrary] = moves.CountOf(pair);
    if (telling > 0 && telling >= contrary) return false;
    if (moved > 0 && contrary == 0 && pair.in_place) return false;
    return !IsTakenBack(catalog, table, pair) || (moved == 0 && contrary > 0);
  });
  const std::vector<ColumnPair> all = pairs;
  std::erase_if(pairs, [&](const ColumnPair& pair) {
    return !pair.in_place && std::ranges::any_of(all, [&](const ColumnPair& other) {
      return (other.from == pair.from) != (other.to == pair.to);
    });
  });
}

// A column whose name is still there was renamed only if most of its values have left, and a name
// that was there before is free only if its own column was renamed.
void KeepWholeReuses(std::vector<ColumnPair>& pairs, const Snapshot& snapshot, const Table& was,
                     ValueMoves& moves) {
  std::erase_if(pairs, [&](const ColumnPair& pair) {
    if (!pair.reuses_name) return false;
    const size_t column = was.GetColumn(pair.from->name);
    const auto has_value = [&](const NoteRef& row) { return !IsNull(row.cell(column)); };
    return 2 * moves.CountOf(pair).moved <=
           std::ranges::count_if(snapshot.Rows(snapshot.catalog().IdOf(was)), has_value);
  });
  const auto is_blocked = [&](const ColumnPair& pair) {
    const auto holder = was.FindColumn(pair.to->name);
    return holder && std::ranges::count(pairs, &was.columns[*holder], &ColumnPair::from) == 0;
  };
  for (auto blocked = std::ranges::find_if(pairs, is_blocked); blocked != pairs.end();
       blocked = std::ranges::find_if(pairs, is_blocked)) {
    pairs.erase(blocked);
  }
}

// Renames take effect one by one, so a name is vacated before it is taken. A swap needs a spare.
void AddInOrder(const std::vector<ColumnPair>& pairs, TableId table, CommitId commit,
                std::vector<ColumnRename>& renames) {
  std::vector<ColumnRename> waiting;
  waiting.reserve(pairs.size());
  for (const ColumnPair& pair : pairs)
    waiting.push_back({table, commit, pair.from->name, pair.to->name});
  while (!waiting.empty()) {
    const auto free = std::ranges::find_if(waiting, [&](const ColumnRename& rename) {
      return std::ranges::none_of(
          waiting, [&](const ColumnRename& other) { return SameName(other.from, rename.to); });
    });
    if (free != waiting.end()) {
      renames.push_back(std::move(*free));
      waiting.erase(free);
    } else {
      const std::string spare = fmt::format("renamed_column_{}", renames.size());
      renames.push_back({table, commit, std::exchange(waiting.front().from, spare), spare});
    }
  }
}

// The tables that have a row among the written notes.
std::set<TableId> TablesWritten(const Changeset& changeset) {
  std::set<TableId> tables;
  for (const auto& record : changeset.written) {
    if (record->table != kNoTable) tables.insert(record->table);
  }
  return tables;
}

// The metastore changes now.
std::vector<ColumnRename> RenamesOfMetastore(const Snapshot& snapshot, const Changeset& changeset) {
  std::vector<ColumnRename> renames;
  for (const Table& is : changeset.catalog->schema().tables) {
    const TableId table = changeset.catalog->IdOf(is);
    const Table* was = snapshot.catalog().Find(table);
    auto pairs = was != nullptr ? PossibleRenames(*was, is) : std::vector<ColumnPair>();
    if (pairs.empty()) continue;
    ValueMoves moves(pairs);
    CountWritten(snapshot, changeset, table, moves);
    if (std::ranges::none_of(pairs, &ColumnPair::reuses_name))
      CountEarlier(snapshot, changeset, table, moves);
    KeepEvident(pairs, snapshot.catalog(), table, moves);
    KeepWholeReuses(pairs, snapshot, *was, moves);
    AddInOrder(pairs, table, 0, renames);
  }
  return renames;
}

// The notes catch up with the last change of the metastore, and the rename dates from that.
std::vector<ColumnRename> RenamesOfNotes(const Snapshot& snapshot, const Changeset& changeset) {
  const std::set<TableId> tables = TablesWritten(changeset);
  if (tables.empty()) return {};
  const CommitId changed = MetastoreAt(snapshot.store(), snapshot.head().commit).commit;
  const auto commit = FindCommit(snapshot.store(), changed);
  if (!commit || !commit->op.empty()) return {};
  const Catalog& catalog = snapshot.catalog();
  const auto earlier = PastCatalog(snapshot, changed - 1);
  const std::vector<ColumnRename> known = catalog.RenamesBetween(changed - 1);
  std::vector<ColumnRename> renames;
  for (const TableId table : tables) {
    const Table* was = earlier->Find(table);
    if (was == nullptr || std::ranges::count(known, table, &ColumnRename::table) > 0) continue;
    auto pairs = PossibleRenames(*was, *catalog.Find(table));
    std::erase_if(pairs, [](const ColumnPair& pair) { return pair.reuses_name; });
    if (pairs.empty()) continue;
    ValueMoves moves(pairs);
    CountWritten(snapshot, changeset, table, moves);
    KeepEvident(pairs, catalog, table, moves);
    AddInOrder(pairs, table, changed, renames);
  }
  return renames;
}

}  // namespace

void FollowColumnRenames(const Snapshot& snapshot, Changeset& changeset) {
  const std::vector<ColumnRename> renames = changeset.catalog != snapshot.shared_catalog()
                                                ? RenamesOfMetastore(snapshot, changeset)
                                                : RenamesOfNotes(snapshot, changeset);
  if (!renames.empty()) changeset.catalog = changeset.catalog->WithRenames(renames);
}

}  // namespace datanotes
