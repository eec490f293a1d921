#include "vault/schema/table_entry.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "vault/obsidian/settings.h"
#include "vault/schema/generated.h"
#include "vault/schema/placeholders.h"

namespace datanotes {
namespace {

// The first reason stands.
void RefuseWrites(Table& table, std::string reason) {
  if (table.unwritable.empty()) table.unwritable = std::move(reason);
}

// Moves the row's UUID to the front, and says whether there is one.
bool PutIdFirst(std::vector<DeclaredColumn>& columns) {
  auto id = columns.end();
  for (auto each = columns.begin(); each != columns.end(); ++each) {
    if (each->column.identity != Identity::kUuid) continue;
    if (id == columns.end() || each->column.name == "id") id = each;
  }
  if (id == columns.end()) return false;
  std::rotate(columns.begin(), id, id + 1);
  return true;
}

std::vector<Setting> AddColumns(std::vector<DeclaredColumn> columns, Table& table) {
  if (PutIdFirst(columns)) table.id_column = 0;
  std::vector<Setting> entries;
  entries.reserve(columns.size());
  table.columns.reserve(columns.size());
  table.column_by_name.reserve(columns.size());
  for (DeclaredColumn& declared : columns) {
    RefuseWrites(table, UnenforcedKey(declared));
    table.column_by_name.emplace(Fold(declared.column.name), table.columns.size());
    table.columns.push_back(std::move(declared.column));
    entries.push_back(declared.entry);
  }
  return entries;
}

std::string ReadPathPattern(const Setting& key, const Table& table) {
  std::string pattern = key.Text();
  for (const Placeholder& placeholder : FindPlaceholders(pattern)) {
    if (!table.FindColumn(placeholder.subject)) {
      key.Reject("the {} pattern of table '{}' names '{}', which is not one of its columns",
                 key.name(), table.name, placeholder.subject);
    }
  }
  // The pattern's own text must be a safe path too.
  key.Path();
  return pattern;
}

std::string ReadArchive(const Setting& key, const Table& table) {
  const bool inside = key.Text().find('/') == std::string::npos;
  std::string archive = inside ? JoinPath(table.folder, key.Path()) : key.Path();
  if (SameName(archive, table.folder) || IsUnder(Fold(table.folder), Fold(archive))) {
    key.Reject("the archive of table '{}' would hold all of its rows; give it a folder of its own",
               table.name);
  }
  return archive;
}

std::vector<std::string> ReadExclude(const Setting& key) {
  const auto is_hidden = [](std::string_view name) {
    return IsForeignName(name) && name != "." && name != "..";
  };
  std::vector<std::string> folders;
  for (const Setting& item : key.Items()) {
    // A folder such as .trash holds no rows anyway.
    if (std::ranges::any_of(NamesOfPath(item.Text()), is_hidden)) continue;
    if (std::string path = item.Path(); !path.empty()) folders.push_back(std::move(path));
  }
  return folders;
}

std::shared_ptr<const ExcludedFiles> ReadIgnore(const Setting& key) {
  std::vector<std::string> entries = key.Texts();
  try {
    return std::make_shared<const ExcludedFiles>(std::move(entries));
  } catch (const Error& error) {
    key.Reject("'ignore': {}", error.what());
  }
}

// Which notes are its rows. A table that selects them looks through the whole vault by default.
void ReadScope(const Setting& options, Table& table) {
  if (const auto key = options.Find("tag")) {
    table.tag = key->Text();
    if (table.tag.size() > 1 && table.tag.starts_with('#')) table.tag.erase(0, 1);
    table.selector_line = key->node().line;
  }
  if (const auto key = options.Find("where")) {
    table.where = yaml::ToJson(key->node());
    table.selector_line = key->node().line;
  }
  if (const auto key = options.Find("ignore")) table.ignore = ReadIgnore(*key);
  const auto folder = options.Find("folder");
  if (!folder && !table.selects()) return;
  table.folder = folder ? folder->Path() : "";
  table.folder_chosen = true;
  const auto adopted = options.Find("adopted");
  table.adopted = (adopted && adopted->Flag()) || table.selects() || table.folder.empty() ||
                  (!table.id_column &&
                   std::ranges::count(table.columns, Identity::kFilename, &Column::identity) > 0);
}

void ReadOptions(const Setting& options, Table& table) {
  ReadScope(options, table);
  if (const auto key = options.Find("archive"); key && !key->Text().empty()) {
    table.archive = ReadArchive(*key, table);
  }
  if (const auto key = options.Find("exclude")) table.exclude = ReadExclude(*key);
  if (const auto key = options.Find("filename")) table.filename = ReadPathPattern(*key, table);
  if (const auto key = options.Find("partition")) table.partition = ReadPathPattern(*key, table);
  if (const auto key = options.Find("history")) table.history = key->Flag();
  if (const auto key = options.Find("pack"); key && key->node().scalar != "false") {
    table.unreadable = key->Placed(
        "table '{}' has packed rows ('pack'), which are not supported; unpack them with the "
        "original engine's unpack_rows and remove that option",
        table.name);
    table.unwritable = table.unreadable;
  }
}

void ReadConstraints(const Setting& entry, Table& table) {
  const std::optional<Setting> hints = entry.Find("constraint_hints");
  for (const bool is_sql : {false, true}) {
    for (const Setting& constraint : entry.Named(is_sql ? "checks" : "constraints")) {
      const std::optional<Setting> hint = hints ? hints->Find(constraint.name()) : std::nullopt;
      table.constraints.push_back({.name = std::string(constraint.name()),
                                   .check = yaml::ToJson(constraint.node()),
                                   .hint = hint ? hint->Text() : std::string(),
                                   .is_sql = is_sql});
    }
  }
}

void ReadKey(const Setting& entry, Table& table) {
  TableKey key{.name = std::string(entry.name())};
  for (const std::string& name : entry.Texts()) {
    const std::optional<size_t> column = table.FindColumn(name);
    if (!column || table.columns[*column].type.type == Type::kList ||
        std::ranges::count(key.columns, *column) > 0) {
      return RefuseWrites(table, entry.Placed("the key '{}' cannot have '{}'; name columns of the "
                                              "table, each once, that are no lists",
                                              key.name, name));
    }
    key.columns.push_back(*column);
  }
  if (key.columns.empty()) return;
  Column& first = table.columns[key.columns.front()];
  if (!key.is_composite()) first.unique = true;
  if (key.name == kPrimaryKey) {
    for (const size_t column : key.columns) table.columns[column].required = true;
    if (!key.is_composite() && first.type.type == Type::kInteger && first.generated.empty()) {
      table.number_column = key.columns.front();
    }
  }
  table.keys.push_back(std::move(key));
}

uint64_t DefinitionDigest(const Table& table) {
  uint64_t digest = Digest(Dump(table.entry), Digest(table.full_name));
  for (const Column& column : table.columns) {
    if (!column.base.empty()) digest = Digest(Dump(column.definition), digest);
  }
  return digest;
}

// The original engine lets a table be dropped from under a `ref`, so that must still load.
const Table* ReadTableName(const Schema& schema, Table& table, const Column& column,
                           const Setting& key) {
  const std::string name = key.Text();
  const Table* found = name == "self" ? &table : schema.FindTableFrom(table.full_name, name);
  if (found == nullptr) {
    RefuseWrites(table, key.Placed("the {} of column '{}' is the unknown table '{}'; create that "
                                   "table, or give the full name of one that exists",
                                   key.name(), column.name, name));
  }
  return found;
}

void ConnectInverse(Schema& schema, Table& table, size_t index, const Setting& key) {
  Column& column = table.columns[index];
  const std::optional<size_t> other =
      column.ref != nullptr ? column.ref->FindColumn(key.Text()) : std::nullopt;
  if (other) {
    Column& partner = schema.tables[column.ref->index].columns[*other];
    // The partner's own `ref` may not be resolved yet.
    const Json back = partner.definition.value("ref", Json());
    const bool links_back =
        partner.type.element() == Type::kLink &&
        (!back.is_string() ||
         (back == "self"
              ? column.ref
              : schema.FindTableFrom(column.ref->full_name, back.get<std::string>())) == &table);
    if (links_back && partner.inverse.value_or(index) == index &&
        column.inverse.value_or(*other) == *other) {
      column.inverse = other;
      partner.inverse = index;
      partner.ref = &table;
      return;
    }
  }
  RefuseWrites(table, key.Placed("the inverse of column '{}' must be a link column of its 'ref' "
                                 "table that links back to it alone, which '{}' is not",
                                 column.name, key.Text()));
}

void ConnectVocabularyColumn(Table& table, Column& column, const Setting& key) {
  const Table* target = std::exchange(column.vocabulary, nullptr);
  const auto index = target != nullptr ? target->FindColumn(key.Text()) : std::nullopt;
  if (!index || (!target->columns[*index].unique && index != target->id_column)) {
    return RefuseWrites(table,
                        key.Placed("column '{}' refers to '{}', which must be a unique column "
                                   "of its 'vocabulary' table",
                                   column.name, key.Text()));
  }
  column.vocabulary = target;
  column.vocabulary_column = index;
}

void ConnectColumn(Schema& schema, Table& table, size_t index, const Setting& entry) {
  Column& column = table.columns[index];
  if (column.hierarchy || column.acyclic) column.ref = &table;
  if (const auto key = entry.Find("ref")) column.ref = ReadTableName(schema, table, column, *key);
  if ((column.hierarchy || column.acyclic) && column.ref != &table) {
    entry.Reject("column '{}' has 'hierarchy' or 'acyclic', so it needs 'ref: self'", column.name);
  }
  if (const auto key = entry.Find("vocabulary")) {
    column.vocabulary = ReadTableName(schema, table, column, *key);
  }
  if (const auto key = entry.Find("vocabulary_column"))
    ConnectVocabularyColumn(table, column, *key);
  if (const auto key = entry.Find("inverse")) ConnectInverse(schema, table, index, *key);
  if (column.generated.empty()) return;
  if (const std::string fault = GeneratedFault(table, index); !fault.empty()) {
    RefuseWrites(table, entry.Placed("the generated column '{}' cannot be computed from '{}': {}",
                                     column.name, column.generated, fault));
    column.generated.clear();
  }
}

}  // namespace

std::vector<Setting> ReadTable(const Setting& entry, const Bases& bases, Table& table) {
  entry.RejectRetiredKeys();
  Bases::Inheritance inheritance = bases.Inherit(entry);
  table.bases = std::move(inheritance.bases);
  std::vector<Setting> columns = AddColumns(std::move(inheritance.columns), table);
  if (const auto key = entry.Find("description")) table.description = key->Text();
  if (const auto key = entry.Find("row_template")) table.row_template = key->Text();
  if (const auto key = entry.Find("options")) ReadOptions(*key, table);
  if (const auto key = entry.Find("fields"); key && !key->Entries().empty()) {
    table.fields = yaml::ToJson(key->node());
  }
  if (table.archive.empty()) table.archive = JoinPath(table.folder, "_archive");
  ReadConstraints(entry, table);
  for (const Setting& key : entry.Named("keys")) ReadKey(key, table);
  table.entry = entry.node().IsNull() ? Json::object() : yaml::ToJson(entry.node());
  table.definition_digest = DefinitionDigest(table);
  return columns;
}

void ConnectTable(Schema& schema, Table& table, const std::vector<Setting>& columns) {
  for (size_t i = 0; i < columns.size(); ++i) ConnectColumn(schema, table, i, columns[i]);
  if (table.number_column) schema.numbers_rows = true;
}

}  // namespace datanotes
