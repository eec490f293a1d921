#include "journal/store/commit_times.h"

#include <algorithm>
#include <optional>

#include "journal/store/collector.h"
#include "journal/store/decode.h"
#include "journal/store/log.h"
#include "journal/store/statement.h"

namespace datanotes {
namespace {

// A clock that jumped ahead left a gap before the future commits, which is longer than they lasted.
// A clock that is behind falls among commits that follow each other as usual, or before them all.
bool ClockWasAhead(Store& store, const std::optional<Commit>& last_past, const Head& head) {
  const Instant first_future =
      QueryInteger(store, "SELECT at FROM commits WHERE id > ? ORDER BY id LIMIT 1",
                   last_past ? last_past->id : 0)
          .value_or(head.at);
  return head.at - first_future < (last_past ? first_future - last_past->at : kDayMs);
}

}  // namespace

void RedateFutureCommits(Store& store, Instant now, Instant vault_made) {
  const auto last_past = QueryOne(
      store, DecodeCommit, "SELECT * FROM commits WHERE at <= ? ORDER BY id DESC LIMIT 1", now);
  const Head head = ReadHead(store);
  if ((!last_past && now < vault_made) || !ClockWasAhead(store, last_past, head)) return;
  // Each new time is this plus its commit's id.
  Instant origin = now - 1 - head.commit;
  if (last_past) origin = std::max(origin, last_past->at - last_past->id);
  store.Write(Store::Sync::kLater, [&] {
    Execute(store,
            "UPDATE versions SET ended = ?1 + (SELECT min(id) FROM commits WHERE at >= ended)"
            " WHERE ended > ?2",
            origin, now);
    Execute(store, "UPDATE commits SET at = ?1 + id WHERE at > ?2", origin, now);
  });
}

}  // namespace datanotes
