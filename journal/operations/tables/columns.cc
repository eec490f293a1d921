
#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "journal/operations/cells.h"
#include "journal/operations/tables/column_values.h"
#include "journal/operations/tables/definition/column_definition.h"
#include "journal/operations/tables/definition/sql_columns.h"
#include "journal/operations/tables/mentions.h"
#include "journal/operations/tables/metastore_edit.h"
#include "journal/operations/tables/relocation.h"
#include "journal/operations/tables/renaming.h"
#include "journal/operations/tables/rewrite_notes.h"
#include "journal/operations/tables/table_operations.h"
#include "journal/rules/sql_check.h"

namespace datanotes {
namespace {

// Packed rows are out of our sight, so they could not follow.
void RequireVisibleRows(const Table& table) {
  if (!table.unreadable.empty()) throw Error(Code::kConstraint, table.unreadable);
}

void RequireFreeColumnName(const Table& table, std::string_view name,
                           std::optional<size_t> self = std::nullopt) {
  const std::optional<size_t> holder = table.FindColumn(name);
  if (holder && holder != self) {
    Fail(Code::kConstraint, "{} already has a column '{}'; choose another name", table.full_name,
         table.columns[*holder].name);
  }
}

size_t ChangeableColumn(const Table& table, std::string_view name) {
  RequireVisibleRows(table);
  const size_t index = table.GetColumn(name);
  if (index == table.id_column) {
    Fail(Code::kConstraint, "'{}' is the identity of the rows of {}, and stays as it is", name,
         table.full_name);
  }
  return index;
}

[[noreturn]] void RefuseInherited(const Table& table, const Column& column) {
  Fail(Code::kConstraint,
       "{} inherits the column '{}' from the base '{}'; change it there, in the metastore",
       table.full_name, column.name, column.base);
}

// A column that may be renamed or dropped.
size_t RemovableColumn(const Schema& schema, const Table& table, std::string_view name) {
  const size_t index = ChangeableColumn(table, name);
  if (!table.columns[index].base.empty()) RefuseInherited(table, table.columns[index]);
  if (!SameName(name, "name")) return index;
  for (const Table& other : schema.tables) {
    for (const Column& column : other.columns) {
      if (column.vocabulary != &table || column.vocabulary_column) continue;
      Fail(Code::kConstraint,
           "{}.{} takes its words from the column 'name' of {}; remove its `vocabulary` first",
           other.full_name, column.name, table.full_name);
    }
  }
  return index;
}

// What the table's own list is to say of `column`: all of it, or what it overrides of a base's.
Json AlteredDeclaration(const Schema& schema, const Table& table, const Column& column,
                        const Json& keys) {
  const Json own = OwnColumns(table);
  const size_t place = PlaceOfColumn(own, column.name);
  Json declaration = place < own.size() ? own[place] : Json{{"name", column.name}};
  for (const auto& [key, value] : keys.items()) {
    if (value.is_null() && !declaration.contains(key) && column.definition.contains(key)) {
      RefuseInherited(table, column);
    }
    declaration[key] = value;
  }
  // What only describes the old type goes with it.
  const auto forget = [&](const char* key) {
    if (!keys.contains(key)) declaration.erase(key);
  };
  if (keys.contains("type") && keys["type"] != "list") forget("items");
  if (keys.contains("type") && keys["type"] == "list" && !keys.contains("items") &&
      column.type.type != Type::kList) {
    declaration["items"] = TypeName(column.type.type);
  }
  if (declaration.value("items", declaration.value("type", Json("enum"))) != "enum") {
    std::ranges::for_each(std::array{"values", "value_descriptions", "ordered"}, forget);
  }
  return CheckedColumn(schema, QualifiedName::Of(table.full_name), declaration);
}

// A change of a column must not change which notes a table selects.
void RequireSameRows(const Edits& edits, const Table& table) {
  if (!table.selects()) return;
  for (const NoteId note : edits.changed()) {
    const auto was = edits.before().Find(note);
    const auto is = edits.now().Find(note);
    if (!was || !is || was->table() == is->table()) continue;
    RefuseNote(was->path(),
               fmt::format("it would {} {}, which selects its rows by that key; change the table's "
                           "`tag` or `where` with alter_table first",
                           is->table() == edits.before().catalog().IdOf(table) ? "join" : "leave",
                           table.full_name));
  }
}

// Where the columns no longer show that the table was adopted, its options must say so.
void KeepAdopted(Edits& edits, const Table& table) {
  if (!table.adopted || edits.now().schema().GetTable(table.full_name).adopted) return;
  ProposeMetastore(edits, yaml::Set(edits.now().schema().text,
                                    PathIn(table, {"options", "adopted"}), Json(true)));
}

// What AlterColumn needs to give `column` this definition and no other.
Json KeysToReplace(const Column& column, Json definition) {
  for (const auto& old : column.definition.items()) definition.emplace(old.key(), nullptr);
  definition.erase("name");
  return definition;
}

bool HasRule(const Json& entry, const TableRule& rule) {
  return entry.contains(rule.map) && std::find(entry[rule.map].begin(), entry[rule.map].end(),
                                               rule.value) != entry[rule.map].end();
}

// Drops the CHECKs that came with the column's definition, but for those that `kept` has too.
void DropOwnChecks(Edits& edits, const Table& table, size_t column,
                   const std::vector<TableRule>& kept = {}) {
  const std::string& name = table.columns[column].name;
  for (const Constraint& check : table.constraints) {
    if (!check.is_sql || !IsCheckNameOf(name, check.name) ||
        RenameInCheck(table, check.check, column, table.OurName(name)) == check.check ||
        std::ranges::count(kept, check.check, &TableRule::value) > 0) {
      continue;
    }
    const Snapshot held = edits.now();
    DropConstraint(edits, held.schema().GetTable(table.full_name), check.name);
    edits.check_scope().replaced_check = check.name;
  }
}

Operation ColumnOperation(std::string op, std::string_view column, const Table& table) {
  const std::string verb = op.substr(0, op.find('_'));
  return {.op = std::move(op),
          .summary = fmt::format("{} column {}.{}", verb, table.full_name, column)};
}

}  // namespace

Operation AddColumn(Edits& edits, const Table& table, std::string_view columns,
                    IfExists if_exists) {
  RequireVisibleRows(table);
  const auto [given, rules] =
      ParseColumns(edits.now().schema(), QualifiedName::Of(table.full_name), columns);
  if (given.empty()) Fail(Code::kInvalid, "no column is given; write one such as 'year INT'");
  const auto present = [&]() -> const Table& {
    return edits.now().schema().GetTable(table.full_name);
  };
  Json added = Json::array();
  for (const Json& column : given) {
    const auto& name = column["name"].get_ref<const std::string&>();
    if (if_exists == IfExists::kRefuse) RequireFreeColumnName(table, name);
    if (!table.FindColumn(name)) {
      added.push_back(column);
    } else if (if_exists == IfExists::kReplace) {
      DropOwnChecks(edits, table, table.GetColumn(name), rules);
      const Snapshot held = edits.now();
      const Table& old = held.schema().GetTable(table.full_name);
      AlterColumn(edits, old, name, KeysToReplace(old.columns[old.GetColumn(name)], column));
    }
  }
  if (added.empty() && if_exists == IfExists::kSkip) return Skipped("add_column");
  Json entry = present().entry;
  for (const Json& column : added) entry["columns"].push_back(column);
  for (const TableRule& rule : rules) {
    if (if_exists == IfExists::kRefuse || !HasRule(entry, rule)) AddRule(entry, rule);
  }
  ProposeMetastore(edits, yaml::Set(edits.now().schema().text, table.location, entry));
  KeepAdopted(edits, table);

  const Table& grown = present();
  std::vector<size_t> indexes;
  for (const Json& column : added)
    indexes.push_back(grown.GetColumn(column["name"].get<std::string>()));
  if (grown.number_column && !table.number_column) FillNumbers(edits, grown);
  FillDefaults(edits, grown, indexes);
  FillComputed(edits, grown, indexes);
  RequireSameRows(edits, table);
  return ColumnOperation("add_column", given[0]["name"].get<std::string>(), table);
}

Operation AlterColumn(Edits& edits, const Table& table, std::string_view column, const Json& keys) {
  const size_t old_index = ChangeableColumn(table, column);
  const Column& old = table.columns[old_index];
  if (keys.empty()) Fail(Code::kInvalid, R"(nothing to alter; give options such as {{"max": 5}})");
  const Schema& schema = edits.now().schema();
  const Json declaration = AlteredDeclaration(schema, table, old, keys);
  if (old.identity == Identity::kFilename &&
      keys.value("identity", Json("filename")) != "filename") {
    WriteFileNames(edits, table, old_index);
  }
  ProposeMetastore(edits, yaml::Set(schema.text, DeclarationOf(table, old), declaration));
  KeepAdopted(edits, table);

  const Snapshot declared = edits.now();
  const Table& altered = declared.schema().GetTable(table.full_name);
  const size_t index = altered.GetColumn(column);
  const ValueType& type = altered.columns[index].type;
  if (type.type != old.type.type || type.element() != old.type.element()) {
    ConvertValues(edits, altered, index, old.type);
  }
  const auto given = [&](const char* key) { return keys.contains(key); };
  if (std::ranges::any_of(std::array{"type", "generated", "dense", "identity", "inverse"}, given)) {
    FillComputed(edits, altered, std::array{index});
  }
  if (altered.id_column == table.id_column) FollowChangedValues(edits, altered);
  RequireSameRows(edits, table);
  return ColumnOperation("alter_column", old.name, table);
}

Operation RenameColumn(Edits& edits, const Table& table, std::string_view column,
                       const std::string& new_name) {
  const Snapshot start = edits.now();
  const size_t index = RemovableColumn(start.schema(), table, column);
  const Column& old = table.columns[index];
  RequireColumnName(new_name);
  RequireFreeColumnName(table, new_name, index);
  Operation operation = ColumnOperation("rename_column", old.name + " to " + new_name, table);
  if (new_name == old.name) return operation;
  ProposeMetastore(edits, WithColumnRenamed(start.schema(), table, index, new_name));
  const TableId id = start.catalog().IdOf(table);
  edits.NoteRename(id, old.name, new_name);

  // Rows that are selected by this key match again only once they have its new name.
  const bool respelled = SameName(old.name, new_name);
  RewriteNotes(edits, start.Rows(id), fmt::format("rename '{}'", old.name),
               [&](const NoteRef& /*row*/, const std::string& text) {
                 const Note note = ParseNote(text);
                 if (const Property* taken = note.Find(new_name); taken != nullptr && !respelled) {
                   Fail(Code::kConstraint,
                        "it has a key '{}' already; remove that, or choose another name",
                        taken->key);
                 }
                 return RenameProperty(text, old.name, new_name);
               });
  RequireSameRows(edits, table);
  return operation;
}

Operation DropColumn(Edits& edits, const Table& table, std::string_view column) {
  const size_t index = RemovableColumn(edits.now().schema(), table, column);
  DropOwnChecks(edits, table, index);
  const Snapshot start = edits.now();
  const Table& unchecked = start.schema().GetTable(table.full_name);
  const Column& dropped = unchecked.columns[index];
  std::vector<Mention> mentions =
      ColumnMentions(start.schema(), unchecked, index, table.OurName(dropped.name));
  std::erase_if(mentions, [&](const Mention& mention) { return mention.column == &dropped; });
  RequireUnmentioned(fmt::format("the column '{}'", dropped.name), mentions);
  if (table.columns.size() - (table.id_column ? 1 : 0) == 1) {
    Fail(Code::kConstraint, "'{}' is the only column of {}; use drop_table", dropped.name,
         table.full_name);
  }
  ProposeMetastore(edits, yaml::Remove(start.schema().text, DeclarationOf(unchecked, dropped)));
  KeepAdopted(edits, table);

  const Snapshot declared = edits.now();
  const std::array removal = {PropertyEdit{.key = dropped.name}};
  RewriteNotes(edits, declared.Rows(start.catalog().IdOf(table)),
               fmt::format("drop '{}'", dropped.name),
               [&](const NoteRef& /*row*/, const std::string& text) {
                 return ParseNote(text).Find(dropped.name) == nullptr
                            ? std::nullopt
                            : std::optional(EditProperties(text, removal));
               });
  RequireSameRows(edits, table);
  return ColumnOperation("drop_column", dropped.name, table);
}

}  // namespace datanotes
