#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "journal/sqlite/connection.h"
#include "vault/search/query.h"

namespace datanotes {

// The texts of a note that a search tells apart. Its headings are in its body too.
enum SearchField : uint8_t {
  kNameField,
  kHeadingsField,
  kPropertiesField,
  kBodyField,
  kFieldCount
};
// No phrase runs across this byte, which is never in UTF-8.
inline constexpr char kPhraseBreak = '\xFF';

// Where a term occurs in one row.
class Occurrences {
 public:
  Occurrences(const Fts5ExtensionApi& api, Fts5Context* row) : api_(api), row_(row) {}
  size_t row() const { return static_cast<size_t>(api_.xRowid(row_)); }
  // How often, in each field.
  std::array<uint32_t, kFieldCount> Count() const;

 private:
  const Fts5ExtensionApi& api_;
  Fts5Context* row_;
};

// The FTS5 table of a connection, over our own words. It keeps no text, and only finds terms. Call
// it under NoFork. Failures throw SqlError.
class WordTable {
 public:
  // Throws Error if this SQLite has no FTS5.
  explicit WordTable(Connection& connection);
  WordTable(const WordTable&) = delete;
  WordTable& operator=(const WordTable&) = delete;

  void Create();
  // Rows must rise. Gives the number of words.
  uint32_t Insert(size_t row, const std::array<std::string_view, kFieldCount>& fields);

  using Visitor = std::function<void(const Occurrences&)>;
  void ForEachMatch(const SearchTerm& term, const Visitor& visit);

 private:
  using TakeToken = int (*)(void*, int, const char*, int, int, int);
  static int Tokenize(Fts5Tokenizer* self, void* context, int flags, const char* bytes, int size,
                      TakeToken take) noexcept;
  static void VisitMatch(const Fts5ExtensionApi* api, Fts5Context* row, sqlite3_context* result,
                         int count, sqlite3_value** arguments) noexcept;
  PreparedSql& Prepared(std::string_view sql);

  Connection& connection_;
  // For those two, which FTS5 calls.
  uint32_t words_ = 0;
  const Visitor* visit_ = nullptr;
};

}  // namespace datanotes
