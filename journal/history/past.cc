#include "journal/history/past.h"

#include <algorithm>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/mutex.h"
#include "journal/history/ended_rows.h"
#include "journal/history/history.h"
#include "journal/history/past_catalog.h"
#include "journal/history/point.h"
#include "journal/snapshot/table_rows.h"
#include "journal/store/log.h"
#include "platform/parallel.h"

namespace datanotes {
namespace {

// Old states as one catalog reads them. Neighbouring versions share most of theirs.
class PastRecords {
 public:
  explicit PastRecords(const Catalog& catalog) : catalog_(catalog) {}

  std::shared_ptr<const Record> Get(Store& store, StateId id, const PastColumns& columns) const {
    MutexLock lock(mutex_);
    const auto& known = records_[columns.era];
    if (const auto found = known.find(id); found != known.end()) return found->second;
    lock.Unlock();
    const auto state = FindState(store, id);
    if (!state) Fail(Code::kInvalid, "that version was vacuumed while it was being read");
    auto record = std::make_shared<const Record>(LoadFront(catalog_, store, *state, columns));
    lock.Relock();
    constexpr size_t kMostRecords = 50'000;
    if (++count_ > kMostRecords) {
      records_.clear();
      count_ = 1;
    }
    return records_[columns.era][id] = std::move(record);
  }

 private:
  const Catalog& catalog_;
  mutable Mutex mutex_;
  // By the era of their columns.
  mutable std::map<CommitId, std::unordered_map<StateId, std::shared_ptr<const Record>>>
      records_ GUARDED_BY(mutex_);
  mutable size_t count_ GUARDED_BY(mutex_) = 0;
};

// The rows that a version had and the snapshot does not, or reads otherwise.
Amendment FormerRows(const Snapshot& snapshot, const Version& version) {
  Store& store = snapshot.store();
  std::vector<StateId> states;
  PastColumns columns;
  store.Read([&] {
    GetVersion(snapshot, version.table, version.number);  // Another process may have vacuumed it.
    states = EndedRowsOf(snapshot, version);
    columns = ColumnsAt(snapshot, snapshot.catalog(), version.table, version.commit);
  });
  for (const StateId state : snapshot.DisplacedStates()) {
    if (state <= version.newest_state) states.push_back(state);
  }
  Amendment amendment;
  for (const NoteRef& row :
       columns.era != 0 ? snapshot.Rows(version.table) : std::vector<NoteRef>()) {
    const StateId state = row.header().state;
    if (state == 0 || state > version.newest_state) continue;
    if (!columns.affects_sound_notes && row.encoded_problems().empty()) continue;
    amendment.left_out.insert(row.id());
    states.push_back(state);
  }
  std::sort(states.begin(), states.end());  // The order in which their texts are packed.
  const auto& past = snapshot.catalog().Derived<PastRecords>();
  Records records(states.size());
  ParallelFor("reading history", states.size(), 512,
              [&](size_t i) { records[i] = past.Get(store, states[i], columns); });
  std::erase_if(records, [&](const auto& record) { return record->table != version.table; });
  amendment.added = std::move(records);
  return amendment;
}

[[noreturn]] void FailNoVersion(const Snapshot& snapshot, TableId table, std::string_view wanted) {
  const std::string name = snapshot.catalog().NameOf(table);
  const auto first = History(snapshot).FirstVersion(table);
  const auto last = History(snapshot).LastVersion(table);
  if (!first || !last) {
    Fail(Code::kInvalid,
         "{} has no {}: it has no history yet. To keep one, call alter_table('{}', "
         "'{{\"history\": true}}')",
         name, wanted, name);
  }
  Fail(Code::kInvalid,
       "{} has no {}: it has versions {} to {}, made from {} to {}{}. Use WHERE version = {}, or "
       "see describe_history('{}')",
       name, wanted, first->number, last->number, FormatInstant(first->at), FormatInstant(last->at),
       first->number > 0 ? " (earlier ones were vacuumed)" : "", first->number, name);
}

HistoryPoint ParseVersionPoint(const Snapshot& snapshot, TableId table, const Cell& point) {
  const HistoryPoint parsed = ParsePoint(point, "version");
  if (!parsed.is_time && parsed.value < 0) {
    FailNoVersion(snapshot, table, "version " + (IsNull(point) ? "NULL" : ToText(point)));
  }
  return parsed;
}

// The number of the last kept version at or before `instant`; -1 if there is none.
int64_t NumberAtTime(const Snapshot& snapshot, TableId table, Instant instant) {
  const auto version = History(snapshot).VersionAtTime(table, instant);
  return version ? version->number : -1;
}

// The version that `instant` shows. Those that a wrong clock has dated in the future were made by
// now all the same, and the next commit will date them so.
std::optional<Version> VersionShownAt(const Snapshot& snapshot, TableId table, Instant instant) {
  const History history(snapshot);
  auto version = history.VersionAtTime(table, instant);
  if (version && version->at == instant) return version;
  const auto next =
      version ? history.FindVersion(table, version->number + 1) : history.FirstVersion(table);
  return next && IsMisdatedAfter(instant, next->at) ? history.LastVersion(table) : version;
}

}  // namespace

Version GetVersion(const Snapshot& snapshot, TableId table, int64_t number) {
  auto version = History(snapshot).FindVersion(table, number);
  if (!version) FailNoVersion(snapshot, table, fmt::format("version {}", number));
  return *std::move(version);
}

Version GetVersionAt(const Snapshot& snapshot, TableId table, std::string_view text) {
  const Instant instant = ParseTimestamp(text, "version");
  auto version = VersionShownAt(snapshot, table, instant);
  if (!version) FailNoVersion(snapshot, table, fmt::format("version at or before {}", text));
  if (version->ended && *version->ended <= instant) {
    FailNoVersion(snapshot, table, fmt::format("version for {}, when history was off", text));
  }
  return *std::move(version);
}

Version GetPoint(const Snapshot& snapshot, TableId table, const Cell& point) {
  const auto [is_time, value] = ParseVersionPoint(snapshot, table, point);
  return is_time ? GetVersionAt(snapshot, table, ToText(point))
                 : GetVersion(snapshot, table, value);
}

std::optional<std::pair<Version, Version>> VersionsBetween(const Snapshot& snapshot, TableId table,
                                                           const Cell& start, const Cell& end) {
  const auto first = History(snapshot).FirstVersion(table);
  const auto last = History(snapshot).LastVersion(table);
  const HistoryPoint from = ParseVersionPoint(snapshot, table, start);
  if (!first || !last) return std::nullopt;
  const HistoryPoint to =
      IsNull(end) ? HistoryPoint{false, last->number} : ParseVersionPoint(snapshot, table, end);

  int64_t low = from.is_time ? NumberAtTime(snapshot, table, from.value - 1) + 1 : from.value;
  if (from.is_time && low < first->number) {
    if (from.value < first->at) {
      FailNoVersion(snapshot, table, fmt::format("complete history from {}", ToText(start)));
    }
    low = first->number;
  }
  if (low > last->number) return std::nullopt;
  if (from.is_time == to.is_time && to.value < from.value) {
    Fail(Code::kInvalid, "the end, {0}{1}, is before the start, {0}{2}; swap them",
         to.is_time ? "" : "version ", ToText(end), ToText(start));
  }
  Version oldest = GetVersion(snapshot, table, low);
  const int64_t high = to.is_time ? NumberAtTime(snapshot, table, to.value) : to.value;
  if (high < low) return std::nullopt;
  return std::pair(std::move(oldest), GetVersion(snapshot, table, high));
}

Version GetPointOrFirst(const Snapshot& snapshot, TableId table, const Cell& point) {
  const auto [is_time, value] = ParseVersionPoint(snapshot, table, point);
  const auto first = History(snapshot).FirstVersion(table);
  const int64_t number = is_time ? NumberAtTime(snapshot, table, value) : value;
  return GetVersion(snapshot, table, std::max(number, first ? first->number : 0));
}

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

std::vector<NoteRef> RowsAt(const Snapshot& snapshot, const Version& version) {
  return ScanRowsAt(snapshot, version)->Notes();
}

std::shared_ptr<const TableRows> ScanRowsAt(const Snapshot& snapshot, const Version& version) {
  return snapshot.ScanRowsUpTo(version.table, version.commit, version.newest_state,
                               [&] { return FormerRows(snapshot, version); });
}

}  // namespace datanotes
