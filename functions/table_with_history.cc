#include "functions/table_with_history.h"

#include "base/error.h"
#include "journal/history/history.h"

namespace datanotes {

TableId TableWithHistory(const Snapshot& snapshot, std::string_view name) {
  const Catalog& catalog = snapshot.catalog();
  const TableId id = catalog.Identify(name);
  const Table* table = catalog.Find(id);
  if ((table != nullptr && table->history) || History(snapshot).LastVersion(id)) return id;
  if (table == nullptr) {
    Fail(Code::kInvalid,
         "{} was dropped with no history; to bring it back, find the drop in list_migrations and "
         "give it to undo_migration",
         catalog.NameOf(id));
  }
  Fail(Code::kInvalid,
       R"({0} has no history yet. To keep one, call alter_table('{0}', '{{"history": true}}'))",
       table->full_name);
}

}  // namespace datanotes
