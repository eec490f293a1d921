#include "journal/operations/tables/definition/sql_column_list.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "journal/operations/tables/definition/sql_types.h"
#include "journal/operations/tables/metastore_edit.h"
#include "journal/sqlite/tokens.h"

namespace datanotes {
namespace {

// What to write in place of a clause that we would not enforce; empty for any other word.
std::string_view AdviceAgainst(const Token& word) {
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
    // The brackets of UNIQUE (a COLLATE NOCASE).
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

// How many tokens at the start of `clauses` say that the column is numbered.
size_t NumberingLength(Tokens clauses) {
  if (clauses[0].IsAny({"autoincrement", "auto_increment"})) return 1;
  if (!clauses[0].IsAny({"generated", "identity"})) return 0;
  const size_t last = IndexOf(clauses, {"identity"});
  return last < clauses.size() ? last + 1 : 0;
}

bool SaysDeferred(Tokens clauses) {
  const size_t word = IndexOf(clauses, {"deferrable"});
  return !At(clauses, word - 1).Is("not") && At(clauses, word + 1).Is("initially") &&
         At(clauses, word + 2).Is("deferred");
}

class ListParter {
 public:
  explicit ListParter(std::string_view table) : table_(table) {}

  SqlColumnList Part(Tokens tokens) && {
    if (tokens.size() == 1 && tokens[0].IsGroup()) tokens = tokens[0].children;
    if (IndexOf(tokens, {")", ";"}) < tokens.size()) {
      Fail(Code::kInvalid,
           "the columns go on past a ')' or ';'; give only the list between CREATE TABLE's "
           "brackets");
    }
    for (size_t start = 0; start <= tokens.size();) {
      const size_t size = IndexOutsideType(From(tokens, start), {","});
      const std::string rest = AddItem(tokens.subspan(start, size));
      if (!list_.for_sqlite.empty() && !Trim(rest).empty()) list_.for_sqlite += ", ";
      list_.for_sqlite += rest;
      start += size + 1;
    }
    return std::move(list_);
  }

 private:
  // These give what is left for SQLite.
  std::string AddItem(Tokens item) {
    if (item.empty()) {
      Fail(Code::kInvalid, "a column is missing; write them as in 'title TEXT NOT NULL, year INT'");
    }
    if (item[0].IsAny({"constraint", "primary", "unique", "check", "foreign"})) {
      RefuseUnenforced(item, item);
      if (SaysDeferred(item)) DeferForeignKey(item);
      return LiftClauses(item, nullptr);
    }
    const Tokens rest = From(item, 1);
    const size_t type_size =
        IndexOutsideType(rest, {"constraint", "primary", "not", "null", "unique", "check",
                                "default", "collate", "references", "generated", "as", "comment",
                                "autoincrement", "auto_increment", "identity"});
    RefuseUnenforced(item, From(rest, type_size));
    SqlColumnList::Entry& column = list_.columns.emplace_back();
    column.name = item[0].Unquoted();
    column.type = TypeFromSql(column.name, rest.first(type_size));
    column.exact = IndexOf(rest, {"collate"}) < rest.size();
    column.deferred = SaysDeferred(rest);
    column.typed = type_size > 0;
    column.numbered = IsSerialType(At(rest, 0));
    return std::string(item[0].source) + LiftClauses(From(rest, type_size), &column);
  }

  // Also puts the brackets that SQLite wants around DEFAULT now(). `column` is null after them all.
  std::string LiftClauses(Tokens clauses, SqlColumnList::Entry* column) {
    std::string rest;
    size_t start = 0;
    const auto replace = [&](size_t first, size_t count, std::string_view text) {
      rest += fmt::format(" {} {}", SourceOf(clauses.subspan(start, first - start)), text);
      start = first + count;
    };
    for (size_t i = 0; i < clauses.size(); i = std::max(i + 1, start)) {
      const Token& next = At(clauses, i + 1);
      const Token* name = At(clauses, i - 2).Is("constraint") ? &clauses[i - 1] : nullptr;
      if (At(clauses, i - 1).IsAny({"constraint", "references"})) continue;
      if (clauses[i].Is("check") && next.IsGroup()) {
        TableRule rule = CheckFromSql(table_, next.children);
        if (column != nullptr) rule.name = CheckNameOf(column->name);
        Add(std::move(rule), name);
        const size_t naming = name != nullptr ? 2 : 0;
        replace(i - naming, naming + 2, "");
      } else if (clauses[i].IsAny({"key", "unique"}) && next.IsGroup()) {
        if (clauses[i].Is("unique") && HasWord(next.children, {","}))
          Add(KeyFromSql(next.children), name);
        replace(i + 1, 1, LiftFromKey(next.children));
      } else if (column == nullptr) {
        continue;
      } else if (const size_t length = NumberingLength(From(clauses, i)); length > 0) {
        column->numbered = true;
        replace(i, length, "");
      } else if (clauses[i].Is("comment") && next.IsName() && next.kind != Token::Kind::kWord) {
        if (next.source.size() < 2 || next.source.back() != next.source.front()) throw UnclearSql();
        column->comment = next.Unquoted();
        replace(i, 2, "");
      } else if (clauses[i].Is("default") && next.IsName() && At(clauses, i + 2).IsGroup()) {
        replace(i + 1, 2, fmt::format("({})", SourceOf(clauses.subspan(i + 1, 2))));
      }
    }
    replace(clauses.size(), 0, "");
    return rest;
  }

  // What the brackets of UNIQUE (code COLLATE BINARY) or PRIMARY KEY (id AUTOINCREMENT) say.
  std::string LiftFromKey(Tokens key) {
    for (const Tokens part : SplitAt(key, {","})) {
      for (SqlColumnList::Entry& column : list_.columns) {
        if (LowerSqlName(column.name) != At(part, 0).text) continue;
        column.exact = column.exact || At(part, 1).Is("collate");
        column.numbered = column.numbered || HasWord(key, {"autoincrement"});
      }
    }
    return fmt::format("({})", SourceOf(key.first(IndexOf(key, {"autoincrement"}))));
  }

  void DeferForeignKey(Tokens item) {
    const Token& key = At(item, IndexOf(item, {"foreign"}) + 2);
    for (SqlColumnList::Entry& column : list_.columns) {
      if (LowerSqlName(column.name) == At(key.children, 0).text) column.deferred = true;
    }
  }

  void Add(TableRule rule, const Token* name) {
    if (name != nullptr) {
      rule.name = UsableIdentifier(name->Unquoted());
      rule.named = rule.name != kPrimaryKey;
      if (!rule.named) rule.name += "_rule";
    }
    list_.rules.push_back(std::move(rule));
  }

  std::string_view table_;
  SqlColumnList list_;
};

}  // namespace

SqlColumnList PartColumnList(std::string_view table, std::string_view sql) {
  try {
    return ListParter(table).Part(Tokenize(sql));
  } catch (const UnclearSql&) {
    Fail(Code::kInvalid, "a bracket or quote in the columns is never closed; close it");
  }
}

}  // namespace datanotes
