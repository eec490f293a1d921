#include "vault/schema/misspelling.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/text.h"

namespace datanotes {
namespace {

// Whether `edits` letters added, dropped, changed or swapped can make the one into the other.
bool IsWithin(std::string_view a, std::string_view b, int edits) {
  const auto same = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(same);
  b.remove_prefix(same);
  if (a.empty() || b.empty()) return std::ssize(a) + std::ssize(b) <= edits;
  if (edits-- == 0) return false;
  const bool swapped = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return IsWithin(a.substr(1), b, edits) || IsWithin(a, b.substr(1), edits) ||
         IsWithin(a.substr(1), b.substr(1), edits) ||
         (swapped && IsWithin(a.substr(2), b.substr(2), edits));
}

void CheckSpelling(const yaml::Node* map, std::initializer_list<std::string_view> known,
                   const std::string& table, Problems& problems) {
  constexpr size_t kLongWord = 7;
  if (map == nullptr || map->kind != yaml::Node::Kind::kMap) return;
  for (size_t i = 0; i < map->children.size(); i += 2) {
    const yaml::Node& key = map->children[i];
    if (std::ranges::count(known, key.scalar) > 0) continue;
    const auto* meant = std::ranges::find_if(known, [&](std::string_view word) {
      return map->Find(word) == nullptr &&
             IsWithin(Fold(key.scalar), word, word.size() < kLongWord ? 1 : 2);
    });
    if (meant == known.end()) continue;
    problems.push_back(
        {.code = "unknown_key",
         .name = key.scalar,
         .message = fmt::format("the key '{}' does nothing; if '{}' is meant, spell it so",
                                key.scalar, *meant),
         .line = key.line,
         .claim = table});
  }
}

// Calls `visit(name, entry)` for each entry of the map under `key`.
void ForEachNamed(const yaml::Node& owner, std::string_view key, const auto& visit) {
  const yaml::Node* map = owner.Find(key);
  for (size_t i = 0; map != nullptr && i + 1 < map->children.size(); i += 2) {
    visit(map->children[i].scalar, map->children[i + 1]);
  }
}

}  // namespace

Problems FindMisspeltKeys(const yaml::Node& metastore) {
  Problems problems;
  CheckSpelling(&metastore, {"config", "bases", "catalogs", "dropped_archives"}, "", problems);
  CheckSpelling(metastore.Find("config"),
                {"default_catalog", "default_schema", "default_partition", "default_filename",
                 "archive_folder", "timezone", "history", "autolink", "tool_calls"},
                "", problems);
  ForEachNamed(metastore, "bases", [&](const std::string& /*name*/, const yaml::Node& base) {
    CheckSpelling(&base, {"description", "bases", "columns"}, "", problems);
  });
  ForEachNamed(metastore, "catalogs", [&](const std::string& outer, const yaml::Node& catalog) {
    CheckSpelling(&catalog, {"description", "schemas"}, "", problems);
    ForEachNamed(catalog, "schemas", [&](const std::string& inner, const yaml::Node& schema) {
      CheckSpelling(&schema, {"description", "tables", "views"}, "", problems);
      ForEachNamed(schema, "tables", [&](const std::string& name, const yaml::Node& entry) {
        const std::string table = fmt::format("{}.{}.{}", outer, inner, name);
        CheckSpelling(
            &entry,
            {"description", "aliases", "tags", "bases", "options", "fields", "columns",
             "constraints", "constraint_hints", "checks", "keys", "row_template", "instructions"},
            table, problems);
        CheckSpelling(entry.Find("options"),
                      {"folder", "partition", "filename", "archive", "exclude", "history", "tag",
                       "where", "ignore", "adopted", "autolink_target", "pack", "pack_after_days"},
                      table, problems);
      });
    });
  });
  std::ranges::stable_sort(problems, {}, &Problem::line);
  return problems;
}

}  // namespace datanotes
