#include "journal/history/past_columns.h"

#include "journal/history/past_catalog.h"
#include "journal/store/log.h"
#include "vault/schema/reading.h"

namespace datanotes {

bool PastColumns::FillLostValues(std::string_view path, const Note& note,
                                 std::vector<Value>& cells) const {
  std::vector<Value> then;
  bool filled = false;
  for (const auto& [column, old] : retyped) {
    if (!IsNull(cells[column])) continue;
    Problems ignored;
    if (then.empty()) then = ReadCells(*table, path, note, ignored);
    cells[column] = then[old];
    filled = filled || !IsNull(then[old]);
  }
  return filled;
}

PastColumns ColumnsAt(const Snapshot& snapshot, const Catalog& today, TableId table,
                      CommitId commit) {
  const Table* is = today.Find(table);
  if (is == nullptr) return {};
  PastColumns past{.keys = today.KeysAt(*is, commit)};
  past.affects_sound_notes = !past.keys.empty();
  const auto then = PastCatalog(snapshot, commit);
  if (const Table* was = then->Find(table)) past.table = {then->shared_schema(), was};
  for (size_t i = 0; past.table && i < is->columns.size(); ++i) {
    const Column& column = is->columns[i];
    const auto old = past.table->FindColumn(past.keys.empty() ? column.name : past.keys[i]);
    if (!old) continue;
    const Column& before = past.table->columns[*old];
    const bool was_name =
        before.identity == Identity::kFilename && column.identity != before.identity;
    if (was_name || before.type != column.type) past.retyped.emplace_back(i, *old);
    past.affects_sound_notes = past.affects_sound_notes || was_name;
  }
  if (!past.keys.empty() || !past.retyped.empty()) {
    past.era = MetastoreAt(snapshot.store(), commit).commit;
  }
  return past;
}

}  // namespace datanotes
