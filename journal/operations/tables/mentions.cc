#include "journal/operations/tables/mentions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "journal/operations/tables/definition/column_definition.h"
#include "journal/operations/tables/definition/table_rule.h"
#include "journal/operations/tables/metastore_edit.h"
#include "journal/rules/sql_check.h"
#include "vault/filter/filter.h"
#include "vault/schema/generated.h"
#include "vault/schema/pattern.h"

namespace datanotes {
namespace {

// Gathers the values that a rename would change.
class MentionList {
 public:
  explicit MentionList(const Schema& schema)
      : schema_(schema), bases_(MetastoreJson(schema.text).value("bases", Json::object())) {}

  void InTable(const Table& table, const yaml::Path& inside, std::string_view what,
               const Json& value, Json renamed) {
    if (renamed == value) return;
    mentions_.push_back({fmt::format("the {} of {}", what, table.full_name), PathIn(table, inside),
                         value, std::move(renamed), &table});
  }

  // An inherited column's key is in its base, and the table may repeat it.
  void InColumn(const Table& table, const Column& column, const std::string& key,
                const Json& renamed) {
    if (!column.definition.contains(key) || column.definition[key] == renamed) return;
    const auto add = [&](const Json& owner, yaml::Path path) {
      const Json columns = owner.value("columns", Json::array());
      const size_t place = PlaceOfColumn(columns, column.name);
      if (place == columns.size() || !columns[place].contains(key)) return;
      path.insert(path.end(), {"columns", std::to_string(place), key});
      mentions_.push_back({fmt::format("the `{}` of {}.{}", key, table.full_name, column.name),
                           std::move(path), columns[place][key], renamed, &table, &column});
    };
    add(table.entry, table.location);
    if (!column.base.empty()) add(bases_.at(column.base), {"bases", column.base});
  }

  // No table shows the columns of a base that has no heir yet. `rename` changes a definition.
  template <typename Rename>
  void InUnusedBases(const Rename& rename) {
    for (const auto& [base, names] : schema_.bases) {
      const Json& entry = bases_.at(base);
      if (IsInherited(base) || !entry.contains("columns")) continue;
      for (size_t place = 0; place < entry["columns"].size(); ++place) {
        const Json& written = entry["columns"][place];
        Json renamed = written;
        rename(renamed);
        if (renamed == written) continue;
        mentions_.push_back({fmt::format("the base {}", base),
                             {"bases", base, "columns", std::to_string(place)},
                             written,
                             std::move(renamed)});
      }
    }
  }

  std::vector<Mention> With(std::vector<Mention> more) && {
    mentions_.insert(mentions_.end(), more.begin(), more.end());
    return std::move(mentions_);
  }

 private:
  bool IsInherited(const std::string& base) const {
    return std::ranges::any_of(schema_.tables, [&](const Table& table) {
      return std::ranges::count(table.bases, base) > 0;
    });
  }

  const Schema& schema_;
  Json bases_;
  std::vector<Mention> mentions_;
};

// The table that a key of a column's definition names, if any.
const Table* NamedTable(const Schema& schema, const Json& definition, const char* key) {
  const Json name = definition.value(key, Json());
  return name.is_string() ? schema.FindTable(name.get<std::string>()) : nullptr;
}

struct ColumnRenaming {
  const Table& table;
  size_t index;
  const std::string& to;

  const std::string& from() const { return table.columns[index].name; }
  bool Names(const Table* in, const Json& name) const {
    return in == &table && name.is_string() && SameName(name.get<std::string>(), from());
  }
  Json InFilter(const Table& about, const Json& filter) const {
    return RenameInFilter(about, filter, table, index, to);
  }
};

// A `target_column` that is left out has the name of `column`.
Json RenamedRefBy(const ColumnRenaming& renaming, const Table* owner, const Table* ref,
                  Json ref_by) {
  if (!ref_by.contains("column")) return ref_by;
  Json target = ref_by.value("target_column", ref_by["column"]);
  if (renaming.Names(ref, target)) target = renaming.to;
  if (renaming.Names(owner, ref_by["column"])) ref_by["column"] = renaming.to;
  if (ref_by.contains("target_column") || target != ref_by["column"]) {
    ref_by["target_column"] = target;
  }
  return ref_by;
}

void AddRuleMentions(const ColumnRenaming& renaming, const Table& owner, MentionList& list) {
  list.InTable(owner, {"options", "where"}, "`where`", owner.where,
               renaming.InFilter(owner, owner.where));
  for (const Constraint& constraint : owner.constraints) {
    if (constraint.is_sql) continue;
    list.InTable(owner, {kFilterRules, constraint.name}, "CHECK " + constraint.name,
                 constraint.check, renaming.InFilter(owner, constraint.check));
  }
  for (const Column& column : owner.columns) {
    if (column.vocabulary == &renaming.table && column.vocabulary_column == renaming.index) {
      list.InColumn(owner, column, "vocabulary_column", renaming.to);
    }
    if (!column.ref_by.is_null()) {
      list.InColumn(owner, column, "ref_by",
                    RenamedRefBy(renaming, &owner, column.ref, column.ref_by));
    }
    if (column.ref == nullptr) continue;
    list.InColumn(owner, column, "ref_where", renaming.InFilter(*column.ref, column.ref_where));
    if (renaming.Names(column.ref, column.definition.value("inverse", Json()))) {
      list.InColumn(owner, column, "inverse", renaming.to);
    }
  }
}

// `link` is the definition of a column of no table, whose `ref` is the table of the renaming.
void RenameInLink(const ColumnRenaming& renaming, Json& link) {
  const Table& ref = renaming.table;
  if (link.contains("ref_by"))
    link["ref_by"] = RenamedRefBy(renaming, nullptr, &ref, link["ref_by"]);
  if (link.contains("ref_where")) link["ref_where"] = renaming.InFilter(ref, link["ref_where"]);
  if (renaming.Names(&ref, link.value("inverse", Json()))) link["inverse"] = renaming.to;
}

void AddKeyAndSqlMentions(const ColumnRenaming& renaming, MentionList& list) {
  const Table& table = renaming.table;
  for (const Constraint& constraint : table.constraints) {
    if (!constraint.is_sql) continue;
    list.InTable(table, {kSqlRules, constraint.name}, "CHECK " + constraint.name, constraint.check,
                 RenameInCheck(table, constraint.check, renaming.index, renaming.to));
  }
  for (const TableKey& key : table.keys) {
    const Json& written = table.entry[kKeyRules][key.name];
    Json renamed = written;
    for (Json& name : renamed) {  // A lone name is its own only item.
      if (renaming.Names(&table, name)) name = renaming.to;
    }
    list.InTable(table, {kKeyRules, key.name}, "key " + key.name, written, std::move(renamed));
  }
}

void AddPatternMentions(const ColumnRenaming& renaming, MentionList& list) {
  const Table& table = renaming.table;
  const auto add = [&](const yaml::Path& inside, std::string_view what, const std::string& text) {
    list.InTable(table, inside, what, text, RenameInPattern(text, renaming.from(), renaming.to));
  };
  add({"options", "filename"}, "filename", table.filename);
  add({"options", "partition"}, "partition", table.partition);
  add({"row_template"}, "row_template", table.row_template.value_or(""));
  for (const Constraint& constraint : table.constraints) {
    add({"constraint_hints", constraint.name}, "hint for " + constraint.name, constraint.hint);
  }
  for (const Column& column : table.columns) {
    if (column.generated.empty()) continue;
    list.InColumn(table, column, "generated",
                  RenameInGenerated(column.generated, renaming.from(), renaming.to));
  }
}

}  // namespace

std::vector<Mention> ColumnMentions(const Schema& schema, const Table& table, size_t column,
                                    const std::string& new_name) {
  const ColumnRenaming renaming{table, column, new_name};
  MentionList list(schema);
  AddPatternMentions(renaming, list);
  AddKeyAndSqlMentions(renaming, list);
  for (const Table& owner : schema.tables) AddRuleMentions(renaming, owner, list);
  list.InUnusedBases([&](Json& definition) {
    if (NamedTable(schema, definition, "ref") == &table) RenameInLink(renaming, definition);
  });
  return std::move(list).With(ColumnMentionsInViews(schema, table, column, new_name));
}

std::vector<Mention> TableMentions(const Schema& schema, const Table& table,
                                   const std::string& new_full_name) {
  MentionList list(schema);
  for (const Table& owner : schema.tables) {
    for (const Column& column : owner.columns) {
      const auto add = [&](const std::string& key, const Table* named) {
        if (named != &table || column.definition.value(key, Json()) == "self") return;
        list.InColumn(owner, column, key, new_full_name);
      };
      add("ref", column.ref);
      add("vocabulary", column.vocabulary);
    }
  }
  list.InUnusedBases([&](Json& definition) {
    for (const char* key : {"ref", "vocabulary"}) {
      if (NamedTable(schema, definition, key) == &table) definition[key] = new_full_name;
    }
  });
  return std::move(list).With(TableMentionsInViews(schema, table, new_full_name));
}

void RequireUnmentioned(std::string_view what, const std::vector<Mention>& mentions) {
  if (mentions.empty()) return;
  std::set<std::string_view> places;
  for (const Mention& mention : mentions) places.insert(mention.what);
  Fail(Code::kConstraint, "{} is needed by {}; change or drop {} first", what,
       fmt::join(places, " and "), places.size() == 1 ? "that" : "those");
}

}  // namespace datanotes
