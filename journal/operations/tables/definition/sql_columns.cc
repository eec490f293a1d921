#include "journal/operations/tables/definition/sql_columns.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "journal/operations/tables/definition/column_definition.h"
#include "journal/operations/tables/definition/sql_column_list.h"
#include "journal/sqlite/connection.h"
#include "journal/sqlite/tokens.h"

namespace datanotes {
namespace {

// What SQLite made of one column's clauses.
struct SqlClauses {
  bool required = false;
  bool unique = false;
  std::string default_sql;
  std::string references;
  std::string referenced_column;
  bool cascades = false;  // ON UPDATE.
};

std::string TextAt(const std::vector<Value>& row, size_t index) {
  return ToText(Borrow(row[index]));
}
size_t NumberAt(const std::vector<Value>& row, size_t index) {
  return static_cast<size_t>(std::get<int64_t>(row[index]));
}

void ReadUniqueKeys(Connection& scratch, std::vector<SqlClauses>& columns) {
  for (const auto& key :
       scratch.Query("SELECT max(c.cid) FROM pragma_index_list('t') i, pragma_index_info(i.name) c "
                     "GROUP BY i.name HAVING count(*) = 1")) {
    columns.at(NumberAt(key, 0)).unique = true;
  }
}

Json ReadPrimaryKey(Connection& scratch, const SqlColumnList& list) {
  Json key = Json::array();
  for (const auto& row :
       scratch.Query("SELECT name FROM pragma_table_info('t') WHERE pk ORDER BY pk")) {
    key.push_back(TextAt(row, 0));
  }
  for (const SqlColumnList::Entry& column : list.columns) {
    if (column.numbered &&
        (key != Json::array({column.name}) || column.type.type != Type::kInteger)) {
      Fail(Code::kInvalid,
           "column '{0}': only the primary key is numbered; write {0} INTEGER PRIMARY KEY",
           column.name);
    }
  }
  return key;
}

void ReadForeignKeys(Connection& scratch, std::vector<SqlClauses>& columns) {
  for (
      const auto& key : scratch.Query(
          R"(SELECT c.cid, c.name, k."table", k."to", k.seq > 0, k.on_delete NOT IN ('NO ACTION', )"
          R"('RESTRICT') OR k.on_update LIKE 'SET%', k.on_update = 'CASCADE' )"
          R"(FROM pragma_foreign_key_list('t') k )"
          R"(JOIN pragma_table_info('t') c ON c.name = k."from")")) {
    SqlClauses& column = columns.at(NumberAt(key, 0));
    if (NumberAt(key, 4) != 0 || !column.references.empty()) {
      Fail(Code::kInvalid, "column '{}': a reference is one column that REFERENCES one table",
           TextAt(key, 1));
    }
    if (NumberAt(key, 5) != 0) {
      Fail(Code::kInvalid,
           "column '{}': ON DELETE and ON UPDATE actions are not carried out; leave them out. "
           "Links follow a renamed row, and deleting a row that is linked to is refused",
           TextAt(key, 1));
    }
    column.references = TextAt(key, 2);
    column.referenced_column = TextAt(key, 3);
    column.cascades = NumberAt(key, 6) != 0;
  }
}

std::vector<SqlClauses> ReadClauses(Connection& scratch, const std::string& list) {
  try {
    scratch.Query(fmt::format("CREATE TABLE t({})", list));
  } catch (const Error& error) {
    Fail(Code::kInvalid,
         "cannot read the columns: {}; write them as in CREATE TABLE, with a name that is a "
         "keyword or holds a space in double quotes",
         error.what());
  }
  std::vector<SqlClauses> columns;
  for (const auto& row :
       scratch.Query(R"(SELECT "notnull" OR pk, dflt_value FROM pragma_table_info('t'))")) {
    columns.push_back({.required = NumberAt(row, 0) != 0, .default_sql = TextAt(row, 1)});
  }
  ReadUniqueKeys(scratch, columns);
  ReadForeignKeys(scratch, columns);
  return columns;
}

// "{now}" or "{today}" if `tokens` are one of the usual ways to read the clock; else empty.
std::string_view ClockToken(Tokens tokens) {
  if (tokens.size() == 2 && tokens[1].IsGroup()) {
    const Tokens arguments = tokens[1].children;
    if (!arguments.empty() && (arguments.size() > 1 || arguments[0].text != "now")) return "";
  } else if (tokens.size() != 1) {
    return "";
  }
  if (tokens[0].IsAny({"current_timestamp", "localtimestamp", "now", "datetime"})) return "{now}";
  return tokens[0].IsAny({"current_date", "date"}) ? "{today}" : "";
}

// The value of a default that is a literal.
Value LiteralValue(Connection& scratch, std::string_view column, Tokens tokens) {
  if (tokens.size() == 1 && tokens[0].IsName() && tokens[0].kind != Token::Kind::kWord) {
    return tokens[0].Unquoted();
  }
  const auto is_literal = [](const Token& token) {
    return token.kind == Token::Kind::kValue || token.IsAny({"+", "-", "null", "true", "false"});
  };
  if (!std::ranges::all_of(tokens, is_literal)) {
    Fail(Code::kInvalid,
         "column '{}': the default {} is an expression; give a plain value, CURRENT_TIMESTAMP or "
         "CURRENT_DATE",
         column, SourceOf(tokens));
  }
  const auto row = scratch.Query(fmt::format("SELECT {0}, typeof({0})", SourceOf(tokens))).at(0);
  if (TextAt(row, 1) == "blob") {
    Fail(Code::kInvalid, "column '{}': a note holds no BLOB; give the default as text", column);
  }
  return row.at(0);
}

// The column's default, or null. Text that defaults to the clock becomes a date or datetime.
Json DefaultFromSql(Connection& scratch, const SqlClauses& clauses, SqlColumnList::Entry& column) {
  if (clauses.default_sql.empty()) return nullptr;
  const std::vector<Token> tokens = Tokenize(clauses.default_sql);
  Type& type = column.type.type;
  if (const std::string_view token = ClockToken(tokens); !token.empty()) {
    if (type == Type::kString) type = token == "{now}" ? Type::kDatetime : Type::kDate;
    return type == Type::kDate ? "{today}" : token;
  }
  const Value given = LiteralValue(scratch, column.name, tokens);
  const Conversion value = ValueFromSql(column.type, Borrow(given));
  if (!value.fault.empty()) {
    Fail(Code::kInvalid, "the default of column '{}': {}", column.name, value.fault);
  }
  if (IsNull(value.value) && clauses.required && !IsNull(given)) {
    Fail(Code::kInvalid, "column '{}': an empty value is NULL in a note; leave out NOT NULL",
         column.name);
  }
  return ValueToJson(column.type, Borrow(value.value));
}

// The columns of a referenced table that the user declared, and its primary key.
struct ParentKeys {
  std::vector<SqlColumnList::Entry> columns;
  Json primary_key = Json::array();

  const SqlColumnList::Entry* Find(std::string name) const {
    if (name.empty() && primary_key.size() == 1) name = primary_key[0].get<std::string>();
    const auto found =
        std::ranges::find_if(columns, [&](const auto& each) { return SameName(each.name, name); });
    return found != columns.end() ? &*found : nullptr;
  }
};

ParentKeys KeysOfParent(const Table& table) {
  ParentKeys parent;
  for (const Column& column : table.columns) {
    if (column.identity != Identity::kUuid) parent.columns.push_back({column.name, column.type});
  }
  if (const TableKey* key = table.PrimaryKey()) parent.primary_key = table.NamesOf(*key);
  return parent;
}

// The keys that say what the column refers to. Text becomes a link, unless it names a column.
Json ReferenceKeys(const SqlClauses& clauses, const ParentKeys& parent,
                   SqlColumnList::Entry& column) {
  Type& element = column.type.type == Type::kList ? column.type.items : column.type.type;
  const std::string target = Fold(clauses.referenced_column);
  const SqlColumnList::Entry* key = parent.Find(target);
  if (element == Type::kString && target == "name") return {{"vocabulary", clauses.references}};
  if (element == Type::kLink ||
      (element == Type::kString && (target.empty() || (target == "id" && key == nullptr)))) {
    element = Type::kLink;
    return {{"ref", clauses.references}};
  }
  if (key == nullptr) {
    Fail(Code::kInvalid,
         "column '{0}': {1} has no such key to refer to; name one of its unique columns, as in "
         "REFERENCES {1}(code), or write {0} LINK REFERENCES {1}",
         column.name, clauses.references);
  }
  if (clauses.cascades) {
    Fail(Code::kInvalid,
         "column '{0}': only a link follows ON UPDATE CASCADE; leave that out, or write {0} LINK "
         "REFERENCES {1}",
         column.name, clauses.references);
  }
  if (!column.typed) column.type = key->type;
  return {{"vocabulary", clauses.references}, {"vocabulary_column", key->name}};
}

Json DefinitionFromSql(Connection& scratch, SqlColumnList::Entry column, const SqlClauses& clauses,
                       const ParentKeys& parent) {
  const Json reference =
      clauses.references.empty() ? Json::object() : ReferenceKeys(clauses, parent, column);
  const Json default_value = DefaultFromSql(scratch, clauses, column);
  Json definition = DefineColumn(column.name, column.type);
  if (clauses.required) definition["required"] = true;
  if (clauses.unique) definition["unique"] = true;
  if (column.exact) definition["exact"] = true;
  if (!default_value.is_null()) definition["default"] = default_value;
  definition.update(reference);
  if (column.deferred && !reference.empty()) definition["deferred"] = true;
  if (!column.comment.empty()) definition["description"] = column.comment;
  return definition;
}

// SQL may start with a bracket too, as in [first name] TEXT.
bool LooksLikeJson(std::string_view text) {
  text = Trim(text);
  if (text.starts_with('[')) return Trim(text.substr(1)).find_first_of("{[]\"") == 0;
  return text.starts_with('{');
}

// The column list of a CREATE TABLE statement, as the metastore has it. A `ref` is as it was
// written.
ParsedColumns ColumnsFromSql(const Schema& schema, const QualifiedName& table,
                             std::string_view sql) {
  SqlColumnList list = PartColumnList(table.table, sql);
  Connection scratch;
  const std::vector<SqlClauses> clauses = ReadClauses(scratch, list.for_sqlite);
  const Json primary_key = ReadPrimaryKey(scratch, list);
  ParsedColumns parsed{.rules = std::move(list.rules)};
  if (!primary_key.empty())
    parsed.rules.insert(parsed.rules.begin(), {kKeyRules, kPrimaryKey, true, primary_key});
  for (size_t i = 0; i < list.columns.size(); ++i) {
    ParentKeys parent;
    if (const std::string& name = clauses.at(i).references; !name.empty()) {
      const Table* existing = schema.FindTable(FullTableName(schema, table, name));
      parent =
          existing != nullptr ? KeysOfParent(*existing) : ParentKeys{list.columns, primary_key};
    }
    parsed.columns.push_back(DefinitionFromSql(scratch, list.columns[i], clauses[i], parent));
  }
  return parsed;
}

}  // namespace

ParsedColumns ParseColumns(const Schema& schema, const QualifiedName& table,
                           std::string_view text) {
  if (text.find('\0') != std::string_view::npos ||
      FindInvalidUtf8(text) != std::string_view::npos) {
    Fail(Code::kInvalid, "the columns must be UTF-8 text without NUL characters");
  }
  ParsedColumns parsed;
  if (LooksLikeJson(text)) {
    parsed.columns = ParseJson(text, "the list of columns");
    if (!parsed.columns.is_array()) parsed.columns = Json::array({parsed.columns});
  } else {
    parsed = ColumnsFromSql(schema, table, text);
  }
  for (Json& column : parsed.columns) column = CheckedColumn(schema, table, column);
  return parsed;
}

}  // namespace datanotes
