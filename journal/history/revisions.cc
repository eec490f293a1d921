#include "journal/history/revisions.h"

#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "journal/history/point.h"
#include "journal/store/log.h"
#include "journal/store/note_states.h"

namespace datanotes {
namespace {

[[noreturn]] void FailNoRevision(const Snapshot& snapshot, const Cell& as_of, bool is_time) {
  const Commit first = FirstRevision(snapshot);
  const std::string written = IsNull(as_of) ? "NULL" : ToText(as_of);
  Fail(Code::kInvalid,
       "there is no revision {}{}: the earliest is {}, of {}{}, and the latest is {}, of {}. Give "
       "one of those or one between; note_history lists them",
       is_time ? "at or before " : "", CutUtf8(written, 80), first.id, FormatInstant(first.at),
       first.id > 1 ? " (earlier ones were not kept)" : "", snapshot.head().commit,
       FormatInstant(snapshot.head().at));
}

std::optional<Commit> FindRevision(const Snapshot& snapshot, const HistoryPoint& point) {
  Store& store = snapshot.store();
  const CommitId latest = snapshot.head().commit;
  if (!point.is_time) return point.value <= latest ? FindCommit(store, point.value) : std::nullopt;
  auto commit = CommitAtTime(store, point.value, latest);
  if (commit && (commit->id == latest || commit->at == point.value)) return commit;
  const auto next = FirstCommitFrom(store, commit ? commit->id + 1 : 1);
  return next && IsMisdatedAfter(point.value, next->at) ? FindCommit(store, latest) : commit;
}

}  // namespace

Commit FirstRevision(const Snapshot& snapshot) {
  return FirstCommitFrom(snapshot.store(), EarliestRevision(snapshot.store())).value_or(Commit());
}

Commit GetRevision(const Snapshot& snapshot, const Cell& as_of) {
  const HistoryPoint point = ParsePoint(as_of, "revision");
  auto revision = FindRevision(snapshot, point);
  if (!revision || revision->id < FirstRevision(snapshot).id) {
    FailNoRevision(snapshot, as_of, point.is_time);
  }
  return *std::move(revision);
}

CommitId GetRevisionOrEarlier(const Snapshot& snapshot, const Cell& as_of) {
  const auto [is_time, value] = ParsePoint(as_of, "revision");
  const Commit first = FirstRevision(snapshot);
  if (!is_time && value >= 0 && value < first.id) return value;
  if (!is_time || value >= first.at) return GetRevision(snapshot, as_of).id;
  const auto commit = CommitAtTime(snapshot.store(), value, first.id);
  return commit ? commit->id : 0;
}

}  // namespace datanotes
