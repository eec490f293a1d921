#include "journal/rules/trial_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "journal/sqlite/collation.h"
#include "journal/sqlite/tokens.h"
#include "journal/sqlite/values.h"

namespace datanotes {
namespace {

constexpr size_t kMostCheckBytes = 16 << 10;
constexpr const char* kTrialRowid = "\trow";  // No column has such a name.

[[noreturn]] void RefuseUnstable(std::string_view what) {
  Fail(Code::kInvalid,
       "{} is not deterministic, so a row could come to break the rule without changing. Compare "
       "with a constant, or with a column that has a DEFAULT such as CURRENT_DATE",
       what);
}

template <typename Test>
bool AnyToken(Tokens tokens, const Test& test) {
  return std::ranges::any_of(
      tokens, [&](const Token& token) { return test(token) || AnyToken(token.children, test); });
}

// SQLite would notice only when it comes to run the call.
bool ReadsClock(const Token& function, Tokens arguments) {
  if (!function.IsAny(
          {"date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff"}))
    return false;
  if (function.Is("strftime")) arguments = From(arguments, IndexOf(arguments, {","}) + 1);
  return arguments.empty() || arguments[0].text.starts_with("subsec") ||
         AnyToken(arguments, [](const Token& token) {
           return token.kind == Token::Kind::kString &&
                  (token.text == "now" || token.text == "localtime" || token.text == "utc");
         });
}

// Older releases of SQLite count up to any width, past every limit and deaf to interrupts.
bool MayPadWithoutEnd(const Token& function, Tokens arguments) {
  static const Regex wide(R"(%[^a-zA-Z%]*(\*|\d{4}))", Regex::Case::kMatters);
  return function.IsAny({"printf", "format"}) &&
         (At(arguments, 0).kind != Token::Kind::kString || !At(arguments, 1).Is(",") ||
          wide.Finds(arguments[0].source));
}

// Refuses what SQLite would accept, or would refuse in words that give no way out.
void RefuseUnsound(Tokens tokens) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& next = At(tokens, i + 1);
    if (tokens[i].IsAny({"select", "values"}) || (tokens[i].Is("in") && next.IsName())) {
      Fail(Code::kInvalid,
           R"(it may read only its own row. For a key of another table, write REFERENCES; for a )"
           R"(rule across a link, a filter such as '{{"film.status": "watched"}}')");
    }
    if (tokens[i].IsAny({"current_date", "current_time", "current_timestamp"})) {
      RefuseUnstable(tokens[i].source);
    }
    if (tokens[i].Is("regexp") && next.kind == Token::Kind::kString &&
        !At(tokens, i + 2).Is("||")) {
      const Regex compiled(next.Unquoted(), Regex::Case::kMatters);
    }
    if (tokens[i].IsName() && next.IsGroup()) {
      const Token function{.kind = Token::Kind::kWord, .text = tokens[i].text};  // Even if quoted.
      if (ReadsClock(function, next.children)) RefuseUnstable(SourceOf(tokens.subspan(i, 2)));
      if (MayPadWithoutEnd(function, next.children)) {
        Fail(Code::kInvalid, "{}() needs a constant format, with widths below 1000", function.text);
      }
    }
    RefuseUnsound(tokens[i].children);
  }
}

std::vector<Token> TokensOfCheck(const Json& expression) {
  if (!expression.is_string()) {
    Fail(Code::kInvalid, "it must be the text of an SQL expression, such as length(title) < 80");
  }
  const auto& sql = expression.get_ref<const std::string&>();
  if (sql.size() > kMostCheckBytes) {
    Fail(Code::kInvalid, "it is longer than {} KB; make it several", kMostCheckBytes >> 10U);
  }
  try {
    std::vector<Token> tokens = Tokenize(sql);
    const auto ends_it = [](const Token& token) { return token.IsAny({")", ";"}); };
    if (sql.find('\0') == std::string::npos && !AnyToken(tokens, ends_it)) return tokens;
  } catch (const UnclearSql&) {  // NOLINT(bugprone-empty-catch): refused below.
  }
  Fail(Code::kInvalid, "it must be one expression, whose brackets match");
}

// substr(text, start) takes as many characters as the limit on length allows, and counts those that
// a negative start puts before the text. So it is given SQLite's usual limit, and not ours.
void SubstrToEnd(sqlite3_context* context, int /*count*/, sqlite3_value** values) noexcept {
  auto* whole = static_cast<sqlite3_stmt*>(sqlite3_user_data(context));
  sqlite3_bind_value(whole, 1, values[0]);
  sqlite3_bind_value(whole, 2, values[1]);
  if (sqlite3_step(whole) == SQLITE_ROW)
    sqlite3_result_value(context, sqlite3_column_value(whole, 0));
  if (const int result = sqlite3_reset(whole); result != SQLITE_OK)
    sqlite3_result_error_code(context, result);
}

// What an expression reads, as SQLite's authorizer hears of it.
struct CheckReads {
  bool column = false;
  bool rowid = false;

  static int Hear(void* self, int action, const char* table, const char* name,
                  const char* /*schema*/, const char* /*trigger*/) noexcept {
    if (action == SQLITE_READ && std::string_view(table) == "t") {
      auto& reads = *static_cast<CheckReads*>(self);
      (std::string_view(name) == kTrialRowid ? reads.rowid : reads.column) = true;
    }
    return SQLITE_OK;
  }
};

}  // namespace

TrialTable::TrialTable(const Table& table, const Json& expression) : table_(table) {
  const std::vector<Token> tokens = TokensOfCheck(expression);
  RefuseUnsound(tokens);
  sql_ = SourceOf(tokens);
  AnyToken(tokens, [&](const Token& token) {
    const auto column = token.IsName() ? table.FindColumn(token.Unquoted()) : std::nullopt;
    if (column && std::ranges::count(columns_, *column) == 0) columns_.push_back(*column);
    return false;
  });

  sqlite3* handle = connection_.handle();
  // A misspelt "column" must not pass for a text.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DDL, 0, nullptr);
  const auto define = [&](const char* name, void* data, decltype(&Regexp) function) {
    CheckSql(handle, sqlite3_create_function_v2(handle, name, 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                                data, function, nullptr, nullptr, nullptr));
  };
  define("regexp", this, Regexp);
  sqlite3_stmt* substr = Prepare("SELECT substr(?, ?, 1000000000)").get();
  for (const char* name : {"substr", "substring"}) define(name, substr, SubstrToEnd);
  Create();
}

void TrialTable::Create() {
  sqlite3* handle = connection_.handle();
  std::vector<std::string> definitions = {QuoteName(kTrialRowid) + " INTEGER PRIMARY KEY"};
  for (const size_t index : columns_) {
    const Column& column = table_.columns[index];
    const Collation collation = CollationOf(column);
    if (collation.rank) AddCollation(handle, collation.name.c_str(), collation);
    definitions.push_back(fmt::format("{} {} COLLATE {}", QuoteName(column.name),
                                      AffinityOf(column.type.type),
                                      collation.rank ? collation.name : "BINARY"));
  }
  CheckReads reads;
  sqlite3_set_authorizer(handle, CheckReads::Hear, &reads);
  Run(fmt::format("CREATE TABLE t({}, CHECK({}))", fmt::join(definitions, ", "), sql_));
  sqlite3_set_authorizer(handle, nullptr, nullptr);
  if (reads.rowid || !reads.column) {
    Fail(Code::kInvalid, "it must read columns that the table declares, as in length(title) < 80");
  }
  // SQLite lets a CHECK call random(), but not an index.
  Run(fmt::format("CREATE INDEX i ON t(1 + 1) WHERE ({}); DROP INDEX i; BEGIN", sql_));
  // Each row takes the place of the last.
  insert_ = &Prepare(fmt::format("REPLACE INTO t VALUES (1, {})",
                                 fmt::join(std::vector(columns_.size(), '?'), ", ")));
}

PreparedSql& TrialTable::Prepare(const std::string& sql) {
  return connection_.Idle(sql).emplace_back(connection_.handle(), sql);
}

void TrialTable::Run(const std::string& sql) {
  try {
    RunSql(connection_.handle(), sql);
  } catch (const SqlError& error) {
    if (error.result() == SQLITE_NOMEM) throw;
    const std::string_view why = error.what();
    if (why.starts_with("non-deterministic")) RefuseUnstable("a function that it calls");
    Fail(Code::kInvalid,
         "{}; write an SQL expression over the table's declared columns, with texts in single "
         "quotes",
         why);
  }
}

void TrialTable::Regexp(sqlite3_context* context, int /*count*/, sqlite3_value** values) noexcept {
  constexpr size_t kMostPatterns = 64;
  auto& patterns = static_cast<TrialTable*>(sqlite3_user_data(context))->patterns_;
  const auto text_of = [](sqlite3_value* value) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    return std::string_view(text != nullptr ? text : "", sqlite3_value_bytes(value));
  };
  if (IsNull(CellOf(values[0])) || IsNull(CellOf(values[1]))) return;
  try {
    if (patterns.size() > kMostPatterns) patterns.clear();
    const std::string pattern(text_of(values[0]));
    const Regex& regex =
        patterns.try_emplace(pattern, pattern, Regex::Case::kMatters).first->second;
    sqlite3_result_int(context, regex.Finds(text_of(values[1])) ? 1 : 0);
  } catch (const Error& error) {
    sqlite3_result_error(context, error.what(), -1);
  } catch (const std::exception&) {
    sqlite3_result_error_nomem(context);
  }
}

std::optional<std::string> TrialTable::Insert(const Row& row) {
  // No function can loop, so a bound on the values that they make bounds their work.
  constexpr size_t kLeastBytes = 4096;
  constexpr size_t kGrowth = 8;
  size_t most = kLeastBytes + sql_.size();
  for (const size_t column : columns_) {
    const Cell cell = row.cell(column);
    const auto* text = std::get_if<std::string_view>(&cell);
    most += kGrowth * (text != nullptr ? text->size() : sizeof(int64_t));
  }
  sqlite3_limit(connection_.handle(), SQLITE_LIMIT_LENGTH, static_cast<int>(most));
  try {
    int place = 0;
    for (const size_t column : columns_) insert_->BindCell(++place, row.cell(column));
    insert_->Run();
    return std::nullopt;
  } catch (const SqlError& error) {
    if (error.result() == SQLITE_NOMEM) throw;
    return error.result() == SQLITE_CONSTRAINT ? "" : error.what();
  }
}

std::optional<std::string> TrialTable::Renamed(size_t column, const std::string& name) && {
  if (std::ranges::count(columns_, column) == 0) return std::nullopt;
  const bool bare = IsSchemaName(LowerSqlName(name)) && !SameName(name, "true") &&
                    !SameName(name, "false") &&
                    sqlite3_keyword_check(name.data(), static_cast<int>(name.size())) == 0;
  Run(fmt::format("ALTER TABLE t RENAME COLUMN {} TO {}", QuoteName(table_.columns[column].name),
                  bare ? name : QuoteName(name)));
  const std::string created =
      QuerySql(connection_.handle(), "SELECT sql FROM sqlite_master WHERE name = 't'").at(0).at(0);
  const std::vector<Token> tokens = Tokenize(created);
  const std::string renamed(SourceOf(tokens.back().children.back().children));
  return renamed != sql_ ? std::optional(renamed) : std::nullopt;
}

}  // namespace datanotes
