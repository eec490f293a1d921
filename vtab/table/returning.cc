// What INSERT … RETURNING may ask for.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "journal/sqlite/tokens.h"
#include "vtab/host/host_sql.h"
#include "vtab/table/write.h"

namespace datanotes {
namespace {

[[noreturn]] void RefuseReturning(const NoteTable& table, std::string_view column) {
  Fail(Code::kInvalid,
       "nothing was written: RETURNING cannot give the {0} that a new row of {1} gets; insert "
       "without it, then SELECT {0} … WHERE rowid = last_insert_rowid()",
       column, table.full_name);
}

// The SQL of the write that is being stepped, if it answers with rows; else "".
std::string_view AnsweringWrite(sqlite3* connection) {
  sqlite3_stmt* statement = SteppedStatement(connection, true);
  return statement != nullptr && sqlite3_column_count(statement) > 0 ? sqlite3_sql(statement) : "";
}

// A write to another table may reach ours through a trigger.
bool InsertsInto(Tokens statement, const NoteTable& table) {
  const Tokens target = From(statement, IndexOf(statement, {"into"}) + 1);
  const std::string& name = At(target, At(target, 1).Is(".") ? 2 : 0).text;
  return std::ranges::any_of(table.time_columns.table_names,
                             [&](const std::string& ours) { return LowerSqlName(ours) == name; });
}

bool NamesColumn(Tokens tokens, const std::string& name) {
  return std::ranges::any_of(tokens, [&](const Token& token) {
    return (token.kind != Token::Kind::kString && token.IsName() && token.text == name) ||
           NamesColumn(token.children, name);
  });
}

std::vector<size_t> ReturnedFields(Tokens statement, const NoteTable& table) {
  if (!InsertsInto(statement, table)) return {};
  const Tokens clause = From(statement, IndexOf(statement, {"returning"}) + 1);
  const bool all = std::ranges::any_of(SplitAt(clause, {","}),
                                       [](Tokens result) { return At(result, 0).Is("*"); });
  std::vector<std::string> rowids = {"rowid", "oid", "_rowid_"};
  std::vector<size_t> fields;
  for (size_t i = 0; i < table.fields.size(); ++i) {
    const Field& field = table.fields[i];
    const std::string name = LowerSqlName(field.name);
    std::erase(rowids, name);
    // A published table shows its id and path.
    const bool shown =
        field.role == Field::Role::kCell ||
        (table.published() && (field.role == Field::Role::kId || field.role == Field::Role::kPath));
    if ((all && shown) || NamesColumn(clause, name)) fields.push_back(i);
  }
  for (const std::string& rowid : rowids) {
    if (NamesColumn(clause, rowid)) RefuseReturning(table, rowid);
  }
  return fields;
}

}  // namespace

void CheckReturning(NoteTable& table, const std::function<bool(size_t field)>& stored_as_given) {
  const std::string_view sql = AnsweringWrite(table.session->connection());
  if (sql.empty()) return;
  if (sql != table.returning_sql) {
    try {
      table.returned_fields = ReturnedFields(Tokenize(sql), table);
    } catch (const UnclearSql&) {
      RefuseReturning(table, "values");
    }
    table.returning_sql = sql;
  }
  for (const size_t field : table.returned_fields) {
    if (!stored_as_given(field)) RefuseReturning(table, table.fields[field].name);
  }
}

}  // namespace datanotes
