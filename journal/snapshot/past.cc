#include "journal/snapshot/past.h"

#include <charconv>
#include <mutex>
#include <unordered_map>

#include "journal/snapshot/table_view.h"
#include "journal/store/log.h"
#include "vault/error.h"
#include "vault/parallel.h"
#include "vault/text.h"

namespace datanotes {
namespace {

// Old states as one catalog reads them. Neighbouring versions share most of theirs.
class PastRecords {
 public:
  explicit PastRecords(const Catalog& catalog) : catalog_(catalog) {}

  std::shared_ptr<const Record> Get(Store& store, StateId id) const {
    std::unique_lock lock(mutex_);
    if (const auto found = records_.find(id); found != records_.end()) return found->second;
    lock.unlock();
    const auto state = FindState(store, id);
    if (!state) Fail(Code::kInvalid, "that version was vacuumed while it was being read");
    auto record = std::make_shared<const Record>(LoadFront(catalog_, store, *state));
    lock.lock();
    constexpr size_t kMostRecords = 50'000;
    if (records_.size() >= kMostRecords) records_.clear();
    return records_[id] = std::move(record);
  }

 private:
  const Catalog& catalog_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<StateId, std::shared_ptr<const Record>> records_;
};

// The rows that a version had and the snapshot does not.
Snapshot::Records FormerRows(const Snapshot& snapshot, const Version& version) {
  Store& store = snapshot.store();
  std::vector<StateId> states;
  store.Read([&] {
    GetVersion(snapshot, version.table, version.number);  // Another process may have vacuumed it.
    states = EndedStates(store, version.table, version.commit, snapshot.head().commit);
  });
  for (const StateId state : snapshot.DisplacedStates()) {
    if (state <= version.newest_state) states.push_back(state);
  }
  std::sort(states.begin(), states.end());  // The order in which their texts are packed.
  const auto& past = snapshot.catalog().Derived<PastRecords>();
  Snapshot::Records records(states.size());
  ParallelFor("reading history", states.size(), 512,
              [&](size_t i) { records[i] = past.Get(store, states[i]); });
  std::erase_if(records, [&](const auto& record) { return record->table != version.table; });
  return records;
}

[[noreturn]] void FailNoVersion(const Snapshot& snapshot, TableId table, std::string_view wanted) {
  const std::string name = snapshot.catalog().NameOf(table);
  const auto first = FirstVersion(snapshot.store(), table, snapshot.head().commit);
  const auto last = LastVersion(snapshot.store(), table, snapshot.head().commit);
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

}  // namespace

Version GetVersion(const Snapshot& snapshot, TableId table, int64_t number) {
  auto version = FindVersion(snapshot.store(), table, number, snapshot.head().commit);
  if (!version) FailNoVersion(snapshot, table, fmt::format("version {}", number));
  return *std::move(version);
}

Version GetVersionAt(const Snapshot& snapshot, TableId table, std::string_view text) {
  const auto instant = ParseInstant(Trim(text));
  if (!instant) {
    Fail(Code::kInvalid,
         "'{}' is not a timestamp; write one as in timestamp = '2026-10-12T16:52:36Z', or give a "
         "version",
         CutUtf8(text, 80));
  }
  auto version = VersionAtTime(snapshot.store(), table, *instant, snapshot.head().commit);
  if (!version) FailNoVersion(snapshot, table, fmt::format("version at or before {}", text));
  if (version->ended && *version->ended <= *instant) {
    FailNoVersion(snapshot, table, fmt::format("version for {}, when history was off", text));
  }
  return *std::move(version);
}

Version GetPoint(const Snapshot& snapshot, TableId table, const Cell& point) {
  const std::string written = ToText(point);
  const auto* text = std::get_if<std::string_view>(&point);
  if (text != nullptr && text->find_first_not_of("0123456789 ") != std::string_view::npos) {
    return GetVersionAt(snapshot, table, *text);
  }
  std::string_view digits = Trim(written);
  if (digits.ends_with(".0")) digits.remove_suffix(2);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end()) {
    FailNoVersion(snapshot, table, fmt::format("version {}", IsNull(point) ? "NULL" : written));
  }
  return GetVersion(snapshot, table, number);
}

std::vector<NoteRef> RowsAt(const Snapshot& snapshot, const Version& version) {
  return ViewAt(snapshot, version)->Notes();
}

std::shared_ptr<const TableView> ViewAt(const Snapshot& snapshot, const Version& version) {
  return snapshot.ViewUpTo(version.table, version.commit, version.newest_state,
                           [&] { return FormerRows(snapshot, version); });
}

}  // namespace datanotes
