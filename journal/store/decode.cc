#include "journal/store/decode.h"

#include <cstddef>
#include <cstdint>

#include "base/json.h"

namespace datanotes {
namespace {

// The links and the origin follow the fields of the first problem.
constexpr size_t kLinksField = 5;
constexpr size_t kOriginField = 6;

void DecodeFault(const std::string& fault, State& state) {
  if (fault.empty()) return;
  Json json = Json::parse(fault);
  if (json.is_number()) {
    state.origin = json.get<uint64_t>();
    return;
  }
  auto& first = json.at(0).get_ref<Json::array_t&>();
  if (first.size() > kLinksField) state.links = first[kLinksField].get<std::string>();
  if (first.size() > kOriginField) state.origin = first[kOriginField].get<uint64_t>();
  first.resize(kLinksField);
  state.problems = Dump(json);
}

}  // namespace

std::string EncodeFault(const State& state) {
  if (state.links.empty() && state.origin == 0) return state.problems;
  if (state.problems.empty()) return std::to_string(state.origin);
  Json problems = Json::parse(state.problems);
  problems.front()[kLinksField] = state.links;
  problems.front()[kOriginField] = state.origin;
  return Dump(problems);
}

State DecodeState(const Statement& row) {
  State state{.id = row.Integer(0),
              .note = static_cast<NoteId>(row.Integer(1)),
              .previous = row.Integer(2),
              .table = static_cast<TableId>(row.Integer(3)),
              .kind = static_cast<NoteKind>(row.Integer(4)),
              .path = row.Text(5),
              .front = row.Integer(6),
              .body = row.OptionalInteger(7),
              .digest = static_cast<uint64_t>(row.Integer(8)),
              .since = row.Integer(10),
              .until = row.Integer(11)};
  DecodeFault(row.Text(9), state);
  return state;
}

Commit DecodeCommit(const Statement& row) {
  return {.id = row.Integer(0),
          .at = row.Integer(1),
          .op = row.Text(2),
          .migration_id = row.Text(3),
          .undoable = row.Integer(4) != 0,
          .details = row.Text(5),
          .last_state = row.Integer(6),
          .last_identity = static_cast<uint32_t>(row.Integer(7))};
}

}  // namespace datanotes
