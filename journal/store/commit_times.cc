#include "journal/store/commit_times.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "journal/store/collector.h"
#include "journal/store/decode.h"
#include "journal/store/log.h"
#include "journal/store/statement.h"

namespace datanotes {
namespace {

struct Dated {
  CommitId id;
  Instant at;
  Instant first;  // What `at` was when the commit was made.
};

// Oldest first.
std::vector<Dated> CommitsAfter(Store& store, CommitId commit) {
  const auto decode = [](const Statement& row) {
    return Dated{row.Integer(0), row.Integer(1), row.Integer(2)};
  };
  return QueryAll(store, decode,
                  "SELECT id, at, coalesce(first_at, at) FROM commits WHERE id > ?"
                  " ORDER BY id",
                  commit);
}

// Saves the times of the log's last commits, each no earlier than just after the one before it.
void SaveTimes(Store& store, std::span<const Dated> commits) {
  store.Write(Store::Sync::kLater, [&] {
    Instant last =
        QueryInteger(store, "SELECT at FROM commits WHERE id < ? ORDER BY id DESC LIMIT 1",
                     commits.front().id)
            .value_or(0);
    // While the times change, the end of a history is its commit's id, negated.
    Execute(store,
            "UPDATE versions SET ended = -(SELECT min(id) FROM commits WHERE at >= ended)"
            " WHERE ended > ?",
            last);
    for (const Dated& commit : commits) {
      last = std::max(commit.at, last + 1);
      Execute(store, "UPDATE commits SET at = ?, first_at = coalesce(first_at, at) WHERE id = ?",
              last, commit.id);
    }
    Execute(
        store,
        "UPDATE versions SET ended = (SELECT at FROM commits WHERE id = -ended) WHERE ended < 0");
  });
}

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
  if ((!last_past && now < vault_made) || !ClockWasAhead(store, last_past, ReadHead(store))) return;
  std::vector<Dated> future = CommitsAfter(store, last_past ? last_past->id : 0);
  if (future.empty()) return;
  Instant next = now;
  for (auto commit = future.rbegin(); commit != future.rend(); ++commit) {
    next = commit->at = std::min(commit->first, next - 1);
  }
  SaveTimes(store, future);
}

bool RestoreCommitTimes(Store& store, Instant now) {
  // This runs often, so it looks no further. A clock that has dated more commits is believed.
  constexpr int kMostSince = 100;
  const auto last_moved = QueryInteger(store, R"sql(
    SELECT id FROM commits
    WHERE id >= (SELECT max(id) FROM commits) - ?1
      AND first_at BETWEEN (SELECT at + 1 FROM commits ORDER BY id DESC LIMIT 1) AND ?2
    ORDER BY id DESC LIMIT 1)sql",
                                       kMostSince, now);
  if (!last_moved) return false;
  const auto last_unmoved = QueryInteger(store,
                                         "SELECT id FROM commits WHERE id < ? AND first_at IS NULL"
                                         " ORDER BY id DESC LIMIT 1",
                                         *last_moved);
  std::vector<Dated> commits = CommitsAfter(store, last_unmoved.value_or(0));
  const auto since = std::ranges::upper_bound(commits, *last_moved, {}, &Dated::id);
  const std::span moved(commits.begin(), since);
  for (Dated& commit : moved) {
    if (commit.first <= moved.back().first) commit.at = commit.first;
  }
  const Instant lasted = since == commits.end() ? 0 : commits.back().at - since->at;
  if (lasted > moved.back().at - moved.front().at) return false;
  SaveTimes(store, commits);
  return true;
}

}  // namespace datanotes
