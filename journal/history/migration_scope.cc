#include "journal/history/migration_scope.h"

#include "journal/history/past_catalog.h"
#include "journal/store/log.h"
#include "journal/store/migrations.h"

namespace datanotes {
namespace {

void AddRedefined(const Catalog& one, const Catalog& other, std::set<TableId>& tables) {
  for (const Table& table : one.schema().tables) {
    const Table* twin = other.Find(one.IdOf(table));
    if (twin == nullptr || twin->definition_digest != table.definition_digest) {
      tables.insert(one.IdOf(table));
    }
  }
}

}  // namespace

MigrationScope ScopeOf(const Snapshot& snapshot, const Commit& migration) {
  MigrationScope scope;
  scope.metastore = MetastoreAt(snapshot.store(), migration.id).commit == migration.id;
  if (scope.metastore) {
    const auto before = PastCatalog(snapshot, migration.id - 1);
    const auto after = PastCatalog(snapshot, migration.id);
    AddRedefined(*before, *after, scope.tables);
    AddRedefined(*after, *before, scope.tables);
  }
  if (scope.tables.size() == 1) scope.subject = *scope.tables.begin();
  for (const StateChange& change : ChangesOf(snapshot.store(), migration)) {
    if (change.ChangesFile()) ++scope.notes;
    if (change.before) scope.tables.insert(change.before->table);
    if (change.after) scope.tables.insert(change.after->table);
  }
  scope.tables.erase(kNoTable);
  if (scope.tables.size() == 1) scope.subject = *scope.tables.begin();
  return scope;
}

}  // namespace datanotes
