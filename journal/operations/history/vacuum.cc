#include "journal/commit/erasing.h"
#include "journal/history/past.h"
#include "journal/history/revisions.h"
#include "journal/operations/history/forget.h"
#include "journal/store/collector.h"
#include "journal/store/log.h"

namespace datanotes {

Json VacuumTable(const Forgetting& call, std::string_view table, const Cell& point) {
  call.engine.RequireStore();
  Json answer;
  call.engine.Exclusively(call.timeout, [&](const StoreLock& lock, const Snapshot& snapshot) {
    const Version kept = GetPointOrFirst(snapshot, TableWithHistory(snapshot, table), point);
    Vacuumed vacuumed = PlanVacuum(snapshot.store(), kept);
    if (vacuumed.versions == 0) vacuumed = {};
    if (!call.dry_run && vacuumed.versions > 0) {
      const Table* live = snapshot.catalog().Find(kept.table);
      Vacuum(snapshot.store(), kept, live != nullptr ? live->archive : "");
      RenewDerivedFiles(lock, call.engine.home(), snapshot);
    }
    answer = {{"ok", true},
              {"op", "vacuum_table"},
              {"table", snapshot.catalog().NameOf(kept.table)},
              {"retained_from", kept.number},
              {"deleted", vacuumed.versions},
              {"migrations_expired", vacuumed.migrations},
              {"dry_run", call.dry_run}};
  });
  return answer;
}

Json VacuumDatabase(const Forgetting& call, const Cell& as_of) {
  call.engine.RequireStore();
  Json answer;
  call.engine.Exclusively(call.timeout, [&](const StoreLock& lock, const Snapshot& snapshot) {
    Store& store = snapshot.store();
    const CommitId point = GetRevisionOrEarlier(snapshot, as_of);
    const Commit first = FirstRevision(snapshot);
    const Commit kept = point > first.id ? FindCommit(store, point).value() : first;
    const CommitId revisions = kept.id - first.id;
    const Vacuumed vacuumed = PlanVacuum(store, point);
    if (!call.dry_run && revisions + vacuumed.versions + vacuumed.migrations > 0) {
      Vacuum(store, point);
      RenewDerivedFiles(lock, call.engine.home(), snapshot);
    }
    answer = {{"ok", true},
              {"op", "vacuum_database"},
              {"retained_from", kept.id},
              {"timestamp", FormatInstant(kept.at)},
              {"deleted", revisions},
              {"versions_deleted", vacuumed.versions},
              {"migrations_expired", vacuumed.migrations},
              {"dry_run", call.dry_run}};
  });
  return answer;
}

}  // namespace datanotes
