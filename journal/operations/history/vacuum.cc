
#include "journal/history/past.h"
#include "journal/operations/history/history_operations.h"
#include "journal/rules/problem_counts.h"
#include "journal/snapshot/cache.h"
#include "journal/store/collector.h"

namespace datanotes {

Json VacuumTable(Engine& engine, std::chrono::milliseconds timeout, std::string_view table,
                 const Cell& point, bool dry_run) {
  engine.RequireStore();
  Json answer;
  engine.Exclusively(timeout, [&](const StoreLock& lock, const Snapshot& snapshot) {
    const Version kept = GetPointOrFirst(snapshot, TableWithHistory(snapshot, table), point);
    Vacuumed vacuumed = PlanVacuum(snapshot.store(), kept);
    if (vacuumed.versions == 0) vacuumed = {};
    if (!dry_run && vacuumed.versions > 0) {
      vacuumed = Vacuum(snapshot.store(), kept);
      // The cache may be of an earlier commit, and so hold values and links that are now freed.
      SaveCache(
          lock, engine.home().cache,
          snapshot.Rebuilt(snapshot.head(), snapshot.shared_catalog(), {}, CountNoteProblems));
    }
    answer = {{"ok", true},
              {"op", "vacuum_table"},
              {"table", snapshot.catalog().NameOf(kept.table)},
              {"retained_from", kept.number},
              {"deleted", vacuumed.versions},
              {"migrations_expired", vacuumed.migrations},
              {"dry_run", dry_run}};
  });
  return answer;
}

}  // namespace datanotes
