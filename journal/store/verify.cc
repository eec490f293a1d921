#include "journal/store/verify.h"

#include <fmt/core.h>

#include <array>
#include <string_view>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/store/decode.h"
#include "journal/store/statement.h"
#include "journal/store/texts/pack_table.h"
#include "platform/env.h"

namespace datanotes {
namespace {

// Each gives a row of words for a fault, and none in a sound store.
constexpr auto kFaultQueries = std::to_array<std::string_view>({
    "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok' LIMIT 1",
    "SELECT 'its history has no single id' WHERE (SELECT count(*) FROM store) != 1",
    R"sql(SELECT format('commit %d is no later than the one before it', id)
          FROM (SELECT id, at - lag(at) OVER (ORDER BY id) AS step FROM commits)
          WHERE step <= 0)sql",
    R"sql(SELECT format('state %d of %Q lies outside the log', id, path) FROM states
          WHERE until <= since OR (until IS NULL AND body IS NULL)
            OR coalesce(until, since) > (SELECT coalesce(max(id), 0) FROM commits)
            OR id > (SELECT last_state FROM commits ORDER BY id DESC LIMIT 1))sql",
    R"sql(SELECT format('two present notes have the path %Q', path) FROM states
          WHERE until IS NULL GROUP BY path HAVING count(*) > 1)sql",
    R"sql(SELECT format('%Q and %Q are one note', min(path), max(path)) FROM states
          WHERE until IS NULL GROUP BY note HAVING count(*) > 1)sql",
    R"sql(SELECT format('table %d lacks a version between %d and %d', table_id, min(number),
                        max(number))
          FROM versions GROUP BY table_id HAVING count(*) != max(number) - min(number) + 1)sql",
    R"sql(SELECT format('commit %d is missing', commit_id)
          FROM (SELECT commit_id FROM versions UNION ALL SELECT commit_id FROM events)
          WHERE commit_id NOT IN (SELECT id FROM commits))sql",
    R"sql(SELECT format('a revision from %d on is missing', earliest)
          FROM store, (SELECT coalesce(max(id), 0) AS last FROM commits)
          WHERE earliest > max(last, 1)
            OR (SELECT count(*) FROM commits WHERE id >= earliest) != last - earliest + 1)sql",
    R"sql(SELECT format('an event between %d and %d is missing', first, last)
          FROM (SELECT min(seq) AS first, max(seq) AS last, count(*) AS kept FROM events)
          WHERE kept != last - first + 1)sql",
    R"sql(SELECT format('a state of event %d is missing', seq) FROM events
          WHERE before IS NOT NULL AND before NOT IN (SELECT id FROM states)
            OR after IS NOT NULL AND after NOT IN (SELECT id FROM states))sql",
    R"sql(SELECT format('state %d of %Q has lost a text that is kept', id, path) FROM states s
          WHERE iif(loss IS NULL, body IS NULL, until IS NULL OR EXISTS (
            SELECT 1 FROM versions v
            WHERE v.table_id = s.table_id AND commit_id >= since AND commit_id < until)))sql",
    R"sql(SELECT format('the past of %Q has a gap or an overlap at commit %d', path, since)
          FROM (SELECT *, lag(id) OVER life AS last, lag(coalesce(until, 9e18)) OVER life AS ended
                FROM states WINDOW life AS (PARTITION BY note ORDER BY id))
          WHERE ended > since OR (since > (SELECT earliest FROM store) AND previous IS NOT NULL
                                  AND (last IS NOT previous OR ended != since)))sql",
    R"sql(SELECT 'a text of the prepared commit is missing' FROM prepared
          WHERE (SELECT count(*) FROM packs WHERE id BETWEEN first_pack AND last_pack)
                != last_pack - first_pack + 1)sql",
});

std::string KeptText(Store& store, TextId text, std::string_view path, CommitId since) {
  const HeldText held = LoadText(store, text);
  if (text != 0 && held.bytes.empty()) {
    store.FailDamaged(fmt::format("the text that '{}' got in commit {} is missing", path, since));
  }
  return std::string(held.bytes);
}

void VerifyState(Store& store, const State& state) {
  const std::string text = KeptText(store, state.front, state.path, state.since) +
                           KeptText(store, state.body.value_or(0), state.path, state.since);
  const bool is_whole = state.body && (state.kind == NoteKind::kNote || !text.empty());
  if (is_whole && Digest(text) != state.digest) {
    store.FailDamaged(fmt::format("the text that '{}' got in commit {} does not match its digest",
                                  state.path, state.since));
  }
}

void VerifyTexts(Store& store, size_t count) {
  size_t done = 0;
  for (StateId last = 0; done < count;) {
    Report("verifying texts", done, count);
    for (const State& state : QueryAll(
             store, DecodeState, "SELECT * FROM states WHERE id > ? ORDER BY id LIMIT 256", last)) {
      VerifyState(store, state);
      last = state.id;
      ++done;
    }
  }
  for (Statement row(store, "SELECT text, path, commit_id FROM metastores"); row.Step();) {
    KeptText(store, row.Integer(0), row.Text(1), row.Integer(2));
  }
}

}  // namespace

Verified VerifyStore(const std::string& path) {
  // Opening would make a store of a missing or empty file.
  if (const PathStatus file = env().Stat(path); file.type != FileType::kFile || file.size == 0) {
    Fail(Code::kInvalid, "there is no store at '{}'; give the path of a store or of its backup",
         path);
  }
  const auto store = Store::OpenUnchanged(path);
  Verified verified;
  store->Read([&] {
    for (const std::string_view sql : kFaultQueries) {
      CheckInterrupt();
      if (Statement fault(*store, sql); fault.Step()) store->FailDamaged(fault.Text(0));
    }
    verified = {
        .commits = QueryInteger(*store, "SELECT count(*) FROM commits").value_or(0),
        .states = QueryInteger(*store, "SELECT count(*) FROM states WHERE id > 0").value_or(0)};
    VerifyTexts(*store, verified.states);
  });
  return verified;
}

}  // namespace datanotes
