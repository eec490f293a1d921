#include "journal/history/ended_rows.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "base/mutex.h"
#include "journal/history/history.h"
#include "journal/store/log.h"
#include "journal/store/note_states.h"

namespace datanotes {
namespace {

// Only an erasure takes a state from a kept version, so what else the log forgets does no harm.
class KnownLives {
 public:
  explicit KnownLives(const Catalog& /*catalog*/) {}

  // Nullopt for the first asking. Call it within Store::Read, whose lock comes before ours.
  std::optional<std::vector<StateId>> EndedRows(Store& store, const Version& version,
                                                CommitId horizon) const {
    const int64_t erasures = CountErasures(store);
    const MutexLock lock(mutex_);
    if (std::exchange(erasures_, erasures) != erasures) tables_.clear();
    const auto [place, first] = tables_.try_emplace(version.table, Stretch{horizon, horizon});
    if (first) return std::nullopt;
    Stretch& known = place->second;
    if (version.commit < known.from) {
      const auto earlier = LivesOfRows(store, version.table, version.commit, known.from);
      known.lives.insert(known.lives.begin(), earlier.begin(), earlier.end());
      known.from = version.commit;
    }
    if (known.to < horizon) {
      const auto later = LivesOfRows(store, version.table, known.to, horizon);
      known.lives.insert(known.lives.end(), later.begin(), later.end());
      known.to = horizon;
    }
    const auto after = [&](CommitId commit) {
      return std::ranges::upper_bound(known.lives, commit, {}, &Life::until);
    };
    std::vector<StateId> states;
    for (const Life& life : std::span(after(version.commit), after(horizon))) {
      if (life.since <= version.commit) states.push_back(life.state);
    }
    return states;
  }

 private:
  // What LivesOfRows gives for these two commits.
  struct Stretch {
    CommitId from = 0;
    CommitId to = 0;
    std::vector<Life> lives;
  };

  mutable Mutex mutex_;
  mutable int64_t erasures_ GUARDED_BY(mutex_) = 0;
  mutable std::map<TableId, Stretch> tables_ GUARDED_BY(mutex_);
};

}  // namespace

std::vector<StateId> EndedRowsOf(const Snapshot& snapshot, const Version& version) {
  Store& store = snapshot.store();
  const auto& lives = snapshot.catalog().Derived<KnownLives>();
  std::optional<std::vector<StateId>> known;
  store.Read([&] { known = lives.EndedRows(store, version, snapshot.head().commit); });
  return known ? *std::move(known) : History(snapshot).EndedStates(version.table, version.commit);
}

}  // namespace datanotes
