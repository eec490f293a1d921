
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "journal/operations/tables/metastore_edit.h"
#include "journal/operations/tables/table_operations.h"
#include "vault/filter/filter.h"

namespace datanotes {
namespace {

std::vector<std::string> ConstraintNames(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.constraints.size());
  for (const Constraint& constraint : table.constraints) names.push_back(constraint.name);
  return names;
}

// `metastore` without `name` in one of the table's maps, or without that map if it has no other.
std::string WithoutEntry(const std::string& metastore, const Table& table, const std::string& map,
                         const std::string& name) {
  if (!table.entry.contains(map) || !table.entry[map].contains(name)) return metastore;
  const bool alone = table.entry[map].size() == 1;
  return yaml::Remove(metastore, alone ? PathIn(table, {map}) : PathIn(table, {map, name}));
}

}  // namespace

Operation AddConstraint(Edits& edits, const Table& table, const std::string& name,
                        const Json& check) {
  RequireIdentifier("CHECK", name);
  if (std::ranges::count(ConstraintNames(table), name) > 0) {
    Fail(Code::kConstraint, "{} already has a CHECK named {}; drop_constraint removes it",
         table.full_name, name);
  }
  if (!check.is_object() || check.empty()) {
    Fail(Code::kInvalid, R"(a CHECK is a JSON object with a condition, as in {})",
         R"({"minutes": {"lte": 180}})");
  }
  const Schema& schema = edits.now().schema();
  const Filter compiled(schema, table, check, Filter::Use::kCheck);
  ProposeMetastore(edits, yaml::Set(schema.text, PathIn(table, {"constraints", name}), check));
  return {.op = "add_constraint",
          .summary = fmt::format("add constraint {} to {}", name, table.full_name)};
}

Operation DropConstraint(Edits& edits, const Table& table, const std::string& name) {
  const std::vector<std::string> names = ConstraintNames(table);
  if (std::ranges::count(names, name) == 0) {
    Fail(Code::kInvalid, "{} has no CHECK named '{}'; it has {}", table.full_name, name,
         names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
  }
  const std::string text = WithoutEntry(edits.now().schema().text, table, "constraints", name);
  ProposeMetastore(edits, WithoutEntry(text, table, "constraint_hints", name));
  return {.op = "drop_constraint",
          .summary = fmt::format("drop constraint {} from {}", name, table.full_name)};
}

}  // namespace datanotes
