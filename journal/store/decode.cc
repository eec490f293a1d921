#include "journal/store/decode.h"

#include <cstdint>

namespace datanotes {

State DecodeState(const Statement& row) {
  return {.id = row.Integer(0),
          .note = static_cast<NoteId>(row.Integer(1)),
          .previous = row.Integer(2),
          .table = static_cast<TableId>(row.Integer(3)),
          .kind = static_cast<NoteKind>(row.Integer(4)),
          .path = row.Text(5),
          .front = row.Integer(6),
          .body = row.OptionalInteger(7),
          .digest = static_cast<uint64_t>(row.Integer(8)),
          .origin = static_cast<uint64_t>(row.Integer(12)),
          .problems = row.Text(9),
          .links = row.Text(13),
          .since = row.Integer(10),
          .until = row.Integer(11),
          .loss = static_cast<Loss>(row.Integer(14))};
}

Commit DecodeCommit(const Statement& row) {
  return {.id = row.Integer(0),
          .at = row.Integer(1),
          .op = row.Text(2),
          .migration_id = row.Text(3),
          .undoable = row.Integer(4) != 0,
          .details = row.Text(5),
          .last_state = row.Integer(6),
          .last_identity = static_cast<uint32_t>(row.Integer(7)),
          .origin = static_cast<CommitOrigin>(row.Integer(8)),
          .incomplete = row.Integer(10) != 0};
}

}  // namespace datanotes
