#include "journal/operations/tables/definition/sql_column_list.h"

#include <initializer_list>

#include "base/error.h"
#include "journal/operations/tables/definition/sql_types.h"
#include "journal/sqlite/tokens.h"

namespace datanotes {
namespace {

// What to write in place of a clause that we would not enforce; empty for any other word.
std::string_view AdviceAgainst(const Token& word) {
  if (word.Is("check")) {
    return R"(a CHECK is written as a filter here; leave it out, then call add_constraint, as in )"
           R"(add_constraint('film', 'short', '{"minutes": {"lte": 180}}'))";
  }
  if (word.IsAny({"autoincrement", "auto_increment", "identity"})) {
    return "rows are not numbered; leave it out, since every row gets a UUID, or declare an "
           "INTEGER that you fill";
  }
  if (word.Is("as")) {
    return R"(an SQL expression cannot be kept in notes; give the columns as JSON, with a )"
           R"~(template such as "generated": "{title} ({year})")~";
  }
  if (word.Is("collate"))
    return "the only collation of a column is BINARY, which makes its key exact; for another, "
           "write COLLATE in the query";
  return "";
}

void RefuseUnenforced(Tokens item, Tokens clauses) {
  for (size_t i = 0; i < clauses.size(); ++i) {
    std::string_view advice = AdviceAgainst(clauses[i]);
    if (clauses[i].Is("as") && At(clauses, i + 1).Is("identity")) continue;
    if (clauses[i].Is("collate") && At(clauses, i + 1).text == "binary") continue;
    if (clauses[i].Is("on") && At(clauses, i + 1).Is("conflict")) {
      advice = "a column cannot have ON CONFLICT; write INSERT OR IGNORE or INSERT OR REPLACE";
    }
    if (!advice.empty()) Fail(Code::kInvalid, "'{}': {}", SourceOf(item), advice);
    // The brackets of PRIMARY KEY (id AUTOINCREMENT) and UNIQUE (a COLLATE NOCASE).
    if (At(clauses, i - 1).IsAny({"key", "unique"}))
      RefuseUnenforced(item, From(clauses[i].children, 1));
  }
}

// As IndexOf, but also outside the angle brackets of MAP<STRING, INT>.
size_t IndexOutsideType(Tokens tokens, std::initializer_list<std::string_view> words) {
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (depth <= 0 && tokens[i].IsAny(words)) return i;
    if (tokens[i].Is("<")) ++depth;
    if (tokens[i].IsAny({">", ">>"})) depth -= static_cast<int>(tokens[i].source.size());
  }
  if (depth > 0) throw UnclearSql();
  return tokens.size();
}

// Takes COMMENT 'why' out, and puts the brackets that SQLite wants around DEFAULT now().
std::string LiftComment(Tokens clauses, std::string& comment) {
  std::string rest;
  size_t start = 0;
  const auto replace = [&](size_t first, size_t count, std::string_view text) {
    rest += fmt::format(" {} {}", SourceOf(clauses.subspan(start, first - start)), text);
    start = first + count;
  };
  for (size_t i = 0; i < clauses.size(); ++i) {
    const Token& next = At(clauses, i + 1);
    if (clauses[i].Is("comment") && next.IsName() && next.kind != Token::Kind::kWord) {
      if (next.source.size() < 2 || next.source.back() != next.source.front()) throw UnclearSql();
      comment = next.Unquoted();
      replace(i, 2, "");
    } else if (clauses[i].Is("default") && next.IsName() && At(clauses, i + 2).IsGroup()) {
      replace(i + 1, 2, fmt::format("({})", SourceOf(clauses.subspan(i + 1, 2))));
    }
  }
  replace(clauses.size(), 0, "");
  return rest;
}

// Notes each column that a table's key, such as UNIQUE (code COLLATE BINARY), gives a collation.
void AddExactKeys(Tokens item, SqlColumnList& list) {
  for (const Token& group : item) {
    for (const Tokens key : SplitAt(group.children, {","})) {
      if (!At(key, 1).Is("collate")) continue;
      for (SqlColumnList::Entry& column : list.columns) {
        column.exact = column.exact || LowerSqlName(column.name) == key[0].text;
      }
    }
  }
}

void AddListItem(Tokens item, SqlColumnList& list) {
  if (item.empty()) {
    Fail(Code::kInvalid, "a column is missing; write them as in 'title TEXT NOT NULL, year INT'");
  }
  if (!list.for_sqlite.empty()) list.for_sqlite += ", ";
  if (item[0].IsAny({"constraint", "primary", "unique", "check", "foreign"})) {
    RefuseUnenforced(item, item);
    AddExactKeys(item, list);
    list.for_sqlite += SourceOf(item);
    return;
  }
  const Tokens rest = From(item, 1);
  const size_t type_size =
      IndexOutsideType(rest, {"constraint", "primary", "not", "null", "unique", "check", "default",
                              "collate", "references", "generated", "as", "comment",
                              "autoincrement", "auto_increment", "identity"});
  RefuseUnenforced(item, From(rest, type_size));
  SqlColumnList::Entry& column = list.columns.emplace_back();
  column.name = item[0].Unquoted();
  column.type = TypeFromSql(column.name, rest.first(type_size));
  column.exact = IndexOf(rest, {"collate"}) < rest.size();
  list.for_sqlite += item[0].source;
  list.for_sqlite += LiftComment(From(rest, type_size), column.comment);
}

SqlColumnList PartTokens(Tokens tokens) {
  if (tokens.size() == 1 && tokens[0].IsGroup()) tokens = tokens[0].children;
  if (IndexOf(tokens, {")", ";"}) < tokens.size()) {
    Fail(Code::kInvalid,
         "the columns go on past a ')' or ';'; give only the list between CREATE TABLE's brackets");
  }
  SqlColumnList list;
  for (size_t start = 0; start <= tokens.size();) {
    const size_t size = IndexOutsideType(From(tokens, start), {","});
    AddListItem(tokens.subspan(start, size), list);
    start += size + 1;
  }
  return list;
}

}  // namespace

SqlColumnList PartColumnList(std::string_view sql) {
  try {
    return PartTokens(Tokenize(sql));
  } catch (const UnclearSql&) {
    Fail(Code::kInvalid, "a bracket or quote in the columns is never closed; close it");
  }
}

}  // namespace datanotes
