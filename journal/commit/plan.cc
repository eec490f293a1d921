#include "journal/commit/plan.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/text.h"
#include "journal/store/log.h"
#include "journal/store/texts/texts.h"
#include "vault/note/ids.h"

namespace datanotes {
namespace {

std::shared_ptr<const Catalog> ReplayCatalog(const Snapshot& head, const Plan& plan) {
  if (!plan.changes_catalog) return head.shared_catalog();
  const FileStep& step = plan.steps.back();
  std::vector<ColumnRename> renames = head.catalog().renames();
  renames.insert(renames.end(), plan.renames.begin(), plan.renames.end());
  return std::make_shared<const Catalog>(ParseSchema(step.to, NewTextOf(head.store(), step)),
                                         plan.table_ids, std::move(renames));
}

}  // namespace

uint64_t StatMark(const Stamp& stamp, bool with_inode) {
  return Digest(std::to_string(stamp.size), with_inode ? stamp.inode + 2 : 1);
}

Plan MakePlan(const Snapshot& start, const Changeset& changeset) {
  Plan plan{.token = RandomHex(4),
            .old_folders = {changeset.old_folders.rbegin(), changeset.old_folders.rend()},
            .last_identity = changeset.last_identity,
            .webhook_changes = changeset.webhook_changes,
            .authorship = changeset.authorship};
  plan.steps.reserve(changeset.written.size() + changeset.removed.size() + 1);
  const auto step_of = [&](NoteId note) {
    FileStep step{.note = note};
    if (const auto old = start.Find(note)) {
      step.from = old->path();
      step.old_digest = old->header().digest;
    }
    return step;
  };
  for (const auto& record : changeset.written) {
    FileStep& step = plan.steps.emplace_back(step_of(record->note));
    step.to = record->path;
    step.new_digest = record->digest;
    step.origin = record->origin;
    step.unread = step.moves() && record->digest == 0;
  }
  for (const NoteId note : changeset.removed) {
    FileStep& step = plan.steps.emplace_back(step_of(note));
    if (!changeset.trashed.contains(note)) continue;
    step.to = JoinPath(kTrashFolder, FileNameOf(step.from));
    step.new_digest = step.old_digest;
    step.unread = step.old_digest == 0;
  }

  plan.changes_catalog = changeset.catalog != start.shared_catalog();
  if (plan.changes_catalog) {
    const Schema& schema = changeset.catalog->schema();
    plan.steps.push_back({.from = start.schema().path,
                          .to = schema.path,
                          .old_digest = Digest(start.schema().text),
                          .new_digest = Digest(schema.text)});
    plan.table_ids = changeset.catalog->names();
    std::copy_if(changeset.catalog->renames().begin(), changeset.catalog->renames().end(),
                 std::back_inserter(plan.renames),
                 [](const ColumnRename& rename) { return rename.commit == 0; });
  }
  return plan;
}

Changeset ReplayPlan(const Snapshot& head, const Plan& plan) {
  Changeset changeset{.catalog = ReplayCatalog(head, plan),
                      .last_identity = plan.last_identity,
                      .webhook_changes = plan.webhook_changes,
                      .authorship = plan.authorship};
  if (plan.changes_catalog) changeset.metastore_text = plan.steps.back().body;
  std::unordered_set<NoteId> replaced;
  for (const FileStep& step : plan.steps) replaced.insert(step.note);
  for (const FileStep& step : plan.steps) {
    if (step.note == 0) continue;
    if (step.removes()) {
      changeset.removed.push_back(step.note);
      continue;
    }
    const auto squatter = head.AtExactPath(step.to);
    if (squatter && replaced.insert(squatter->id()).second) {
      changeset.removed.push_back(squatter->id());
    }
    const auto known = head.Find(step.note);
    if (step.unread || (known && !step.writes() && !known->header().has_text())) {
      if (!known) continue;  // The next look finds it, if it is there.
      Record& moved = *changeset.written.emplace_back(std::make_shared<Record>(known->Copy()));
      moved.path = step.to;
      moved.trusted = 0;
      continue;
    }
    Record& record = *changeset.written.emplace_back(std::make_shared<Record>(
        ReadRecord(*changeset.catalog, step.to, NewTextOf(head.store(), step))));
    record.note = step.note;
    record.front = step.front;
    record.body = step.body;
    record.text = nullptr;
    record.origin = step.origin;
    FillDerivedId(*changeset.catalog, record);
  }
  changeset.AddReread(
      head.Reread(*changeset.catalog, [&](NoteId note) { return replaced.contains(note); }));
  return changeset;
}

std::string NewTextOf(Store& store, const FileStep& step) {
  return ReadText(store, step.front) + ReadText(store, step.body);
}

std::optional<std::string> OldTextOf(const Snapshot& head, const FileStep& step) {
  if (step.note == 0) {
    const std::string& text = head.schema().text;
    return Digest(text) == step.old_digest ? std::optional(text) : std::nullopt;
  }
  const auto note = head.Find(step.note);
  auto state = note ? FindState(head.store(), note->header().state) : std::nullopt;
  while (state && state->digest != step.old_digest)
    state = FindState(head.store(), state->previous);
  if (!state || !state->body) return std::nullopt;
  // The store has no text for a note that could not be read.
  std::string text = ReadNoteText(head.store(), *state);
  return Digest(text) == step.old_digest ? std::optional(std::move(text)) : std::nullopt;
}

// CBOR, since a path need not be UTF-8: an array of the steps' array and the other fields. Both are
// written item by item, since a tree of all the steps would take six times their room.
std::string EncodePlan(const Plan& plan) {
  constexpr char kOpenArray = '\x9f';
  constexpr char kCloseArray = '\xff';
  std::string bytes{kOpenArray, kOpenArray};
  for (const FileStep& step : plan.steps) {
    Json::to_cbor(Json::array({step.note, step.from, step.to, step.old_digest, step.new_digest,
                               step.front, step.body, step.origin, step.unread}),
                  bytes);
  }
  bytes += kCloseArray;
  Json renames = Json::array();
  for (const ColumnRename& rename : plan.renames) {
    renames.push_back(Json::array({rename.table, rename.from, rename.to}));
  }
  const Authorship& author = plan.authorship;
  const Json fields =
      Json::array({plan.token, plan.new_folders, plan.changes_catalog, plan.table_ids,
                   std::move(renames), plan.last_identity, plan.webhook_changes, author.at,
                   author.op, author.undoes, author.details, plan.marks_vault, plan.old_folders});
  for (const Json& field : fields) Json::to_cbor(field, bytes);
  bytes += kCloseArray;
  return bytes;
}

Plan DecodePlan(std::string_view bytes) {
  const Json fields = Json::from_cbor(bytes);
  Plan plan{.token = fields.at(1),
            .new_folders = fields.at(2),
            .marks_vault = fields.size() > 12 && fields.at(12).get<bool>(),
            .changes_catalog = fields.at(3),
            .table_ids = fields.at(4),
            .last_identity = fields.at(6),
            .webhook_changes = fields.at(7),
            .authorship = {fields.at(8), fields.at(9), fields.at(10), fields.at(11)}};
  if (fields.size() > 13) fields.at(13).get_to(plan.old_folders);
  for (const Json& step : fields.at(0)) {
    plan.steps.push_back(
        {step.at(0), step.at(1), step.at(2), step.at(3), step.at(4), step.at(5), step.at(6)});
    if (step.size() > 7) plan.steps.back().origin = step.at(7);  // 0.1.0 wrote none.
    plan.steps.back().unread = step.size() > 8 && step.at(8).get<bool>();
  }
  for (const Json& rename : fields.at(5)) {
    plan.renames.push_back({rename.at(0), 0, rename.at(1), rename.at(2)});
  }
  return plan;
}

}  // namespace datanotes
