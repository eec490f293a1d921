#include "journal/store/events.h"

#include "journal/store/statement.h"

namespace datanotes {

std::vector<Event> ReadEvents(Store& store, int64_t after, int64_t until, int64_t limit) {
  const auto read = [](const Statement& row) {
    return Event{.seq = row.Integer(0),
                 .commit = row.Integer(1),
                 .kind = static_cast<EventKind>(row.Integer(2)),
                 .table = static_cast<TableId>(row.Integer(3)),
                 .before = row.Integer(4),
                 .after = row.Integer(5),
                 .violations = row.Text(6)};
  };
  return QueryAll(store, read,
                  "SELECT seq, commit_id, kind, table_id, before, after, violations FROM events "
                  "WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?",
                  after, until, limit);
}

int64_t LastExpiredSeq(Store& store) {
  return QueryInteger(store,
                      "SELECT coalesce((SELECT min(seq) - 1 FROM events), "
                      "(SELECT seq FROM sqlite_sequence WHERE name = 'events'))")
      .value_or(0);
}

}  // namespace datanotes
