#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// SQL as a tree of tokens. SQLite offers no parser of its own.
namespace datanotes {

struct Token {
  enum class Kind : uint8_t {
    kWord,    // A keyword or a bare name.
    kQuoted,  // "name", `name` or [name].
    kString,  // 'text', which SQLite also takes as a name where it needs one.
    kValue,   // A number, a blob or a parameter.
    kSymbol,
    kGroup,  // ( children )
    kCase,   // CASE children END
  };

  Kind kind = Kind::kSymbol;
  std::string_view source;
  std::string text;  // Without quotes, and in lower case.
  std::vector<Token> children;

  // Whether it is this keyword or symbol.
  bool Is(std::string_view word) const {
    return (kind == Kind::kWord || kind == Kind::kSymbol) && text == word;
  }
  bool IsAny(std::initializer_list<std::string_view> words) const {
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) { return Is(word); });
  }
  bool IsName() const {
    return kind == Kind::kWord || kind == Kind::kQuoted || kind == Kind::kString;
  }
  bool IsGroup() const { return kind == Kind::kGroup; }
  // Without quotes, and in the letter case in which it is written.
  std::string Unquoted() const;
  // A word that stands between or before operands, and so is none.
  bool IsOperatorWord() const;
  // One of those that may also be a column's name.
  bool IsSoftOperatorWord() const { return IsAny({"like", "glob", "regexp", "match", "over"}); }
  bool EndsOperand() const { return kind != Kind::kSymbol && !IsOperatorWord(); }
};

using Tokens = std::span<const Token>;

// Thrown at SQL that is past our understanding.
struct UnclearSql : std::exception {};

// The tokens borrow from `sql`. Throws UnclearSql.
std::vector<Token> Tokenize(std::string_view sql);

// SQLite's names ignore the case of ASCII letters alone.
std::string LowerSqlName(std::string_view name);

// The token at `index`; past either end, a symbol that is nothing.
const Token& At(Tokens tokens, size_t index);
// The index of the first of these keywords or symbols outside any group; the size if there is none.
size_t IndexOf(Tokens tokens, std::initializer_list<std::string_view> words);
inline bool HasWord(Tokens tokens, std::initializer_list<std::string_view> words) {
  return IndexOf(tokens, words) < tokens.size();
}
// The tokens from `index` on, which may be past the end.
Tokens From(Tokens tokens, size_t index);
// The runs between such separators.
std::vector<Tokens> SplitAt(Tokens tokens, std::initializer_list<std::string_view> separators);
// The text that a run of tokens was read from.
std::string_view SourceOf(Tokens tokens);

}  // namespace datanotes
