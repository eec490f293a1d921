#include "journal/commit/answer.h"

#include <algorithm>

namespace datanotes {
namespace {

constexpr size_t kMostPlanned = 100;

// A count of files and the first of them.
struct Planned {
  size_t count = 0;
  Json first = Json::array();

  template <typename Describe>
  void Add(const Describe& describe) {
    if (++count <= kMostPlanned) first.push_back(describe());
  }
};

Json DescribeEdit(const Snapshot& before, const NoteRef& old, const Snapshot& after,
                  const NoteRef& now) {
  // Sorted maps, so that a note of very many keys costs no square.
  const auto old_keys = nlohmann::json::parse(before.Properties(old));
  const auto new_keys = nlohmann::json::parse(after.Properties(now));
  nlohmann::json set = nlohmann::json::object();
  Json remove = Json::array();
  for (const auto& [key, value] : new_keys.items()) {
    if (!old_keys.contains(key) || old_keys[key] != value) set[key] = value;
  }
  for (const auto& [key, value] : old_keys.items()) {
    if (!new_keys.contains(key)) remove.push_back(key);
  }
  return {{"path", old.path()}, {"set", Json(set)}, {"remove", std::move(remove)}};
}

}  // namespace

std::vector<PendingChange> PendingChanges(const Snapshot& before, const Snapshot& after,
                                          std::span<const NoteId> notes) {
  std::vector<PendingChange> changes;
  const auto add = [&](const char* action, std::string_view path, std::string_view old_path,
                       NoteId note) {
    changes.push_back({action, std::string(path), std::string(old_path), note});
  };
  for (const NoteId note : notes) {
    const auto old = before.Find(note);
    const auto now = after.Find(note);
    if (!old || !now) {
      if (old) add("delete", old->path(), "", note);
      if (now) add("create", now->path(), "", note);
    } else if (old->path() != now->path()) {
      const bool archived = old->table() != kNoTable && now->table() == kNoTable;
      add(archived ? "archive" : "move", now->path(), old->path(), note);
    } else if (old->header().digest != now->header().digest) {
      add("update", now->path(), "", note);
    }
  }
  if (!SameCatalog(before.catalog(), after.catalog())) {
    const std::string& old = before.schema().path;
    const std::string& now = after.schema().path;
    if (now.empty()) {
      add("delete", old, "", 0);
    } else {
      add(old.empty() ? "create" : "update", now, "", 0);
    }
  }
  std::ranges::sort(changes, {}, &PendingChange::path);
  return changes;
}

Json DescribeChanges(std::string_view op, const Snapshot& before, const Snapshot& after,
                     std::span<const NoteId> notes) {
  Planned edits;
  Planned creates;
  Planned moves;
  Planned deletes;
  Planned texts;
  for (const PendingChange& change : PendingChanges(before, after, notes)) {
    const auto path = [&] { return change.path; };
    const auto old = before.Find(change.note);
    const auto now = after.Find(change.note);
    if (!old || !now) {
      (change.note == 0 ? texts : now ? creates : deletes).Add(path);
      continue;
    }
    if (old->header().digest != now->header().digest) {
      edits.Add([&] { return DescribeEdit(before, *old, after, *now); });
    }
    if (!change.old_path.empty()) {
      moves.Add([&] { return Json{{"from", change.old_path}, {"to", change.path}}; });
    }
  }
  Json answer = {{"ok", true}, {"op", op}};
  for (const auto& [name, planned] : {std::pair{"notes_changed", &edits},
                                      {"files_created", &creates},
                                      {"files_moved", &moves},
                                      {"files_deleted", &deletes}}) {
    if (planned->count != 0) answer[name] = planned->count;
  }
  for (const auto& [name, planned] : {std::pair{"planned_edits", &edits},
                                      {"planned_creates", &creates},
                                      {"planned_moves", &moves},
                                      {"planned_deletes", &deletes},
                                      {"planned_texts", &texts}}) {
    if (planned->count != 0) answer[name] = std::move(planned->first);
  }
  return answer;
}

Json DescribeRecorded(const Recorded& recorded) {
  Json fields = Json::object();
  for (const Version& version : recorded.versions) {
    fields["commits"].push_back({{"table", recorded.snapshot.catalog().NameOf(version.table)},
                                 {"version", version.number},
                                 {"operation", version.operation}});
  }
  if (!recorded.migration_id.empty()) fields["migration_id"] = recorded.migration_id;
  for (const auto& [path, copy, message] : recorded.conflicts) {
    fields["conflicts"].push_back(
        {{"path", path}, {"copy", copy.empty() ? Json() : Json(copy)}, {"message", message}});
  }
  return fields;
}

}  // namespace datanotes
