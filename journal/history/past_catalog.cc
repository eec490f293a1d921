#include "journal/history/past_catalog.h"

#include <deque>
#include <utility>

#include "base/mutex.h"
#include "journal/store/log.h"

namespace datanotes {
namespace {

class RecentCatalogs {
 public:
  explicit RecentCatalogs(const Catalog& /*owner*/) {}

  std::shared_ptr<const Catalog> Get(Store& store, CommitId metastore) const {
    constexpr size_t kRemembered = 4;
    if (auto known = Find(metastore)) return known;
    auto catalog = Catalog::Load(store, metastore);  // No store call is made under our mutex.
    const MutexLock lock(mutex_);
    if (recent_.size() == kRemembered) recent_.pop_front();
    recent_.emplace_back(metastore, catalog);
    return catalog;
  }

 private:
  std::shared_ptr<const Catalog> Find(CommitId metastore) const {
    const MutexLock lock(mutex_);
    for (const auto& [commit, catalog] : recent_) {
      if (commit == metastore) return catalog;
    }
    return nullptr;
  }

  mutable Mutex mutex_;
  mutable std::deque<std::pair<CommitId, std::shared_ptr<const Catalog>>> recent_ GUARDED_BY(
      mutex_);
};

// Whether a value may read as one of the new type and yet lose something, as '007' does as 7.
bool Narrows(const ValueType& from, const ValueType& to) {
  return from.type != to.type &&
         (to.type == Type::kInteger || to.type == Type::kNumber || to.type == Type::kDate);
}

}  // namespace

std::shared_ptr<const Catalog> PastCatalog(const Snapshot& snapshot, CommitId commit) {
  Store& store = snapshot.store();
  return snapshot.catalog().Derived<RecentCatalogs>().Get(store, MetastoreAt(store, commit).commit);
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
    const bool narrowed = Narrows(before.type, column.type);
    if (was_name || before.type != column.type) past.retyped.push_back({i, *old, narrowed});
    past.affects_sound_notes = past.affects_sound_notes || was_name || narrowed;
  }
  if (!past.keys.empty() || !past.retyped.empty()) {
    past.era = MetastoreAt(snapshot.store(), commit).commit;
  }
  return past;
}

}  // namespace datanotes
