#include "journal/sqlite/tokens.h"

#include <utility>

namespace datanotes {
namespace {

using TokenKind = Token::Kind;

constexpr size_t kMaxSqlDepth = 200;
constexpr size_t kLongestName = 4096;  // A longer string is not worth copying.

bool IsSqlDigit(char c) { return c >= '0' && c <= '9'; }

bool IsSqlWordByte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || IsSqlDigit(c) || c == '_' ||
         c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

// The length of `text` up to and including `closer`, looked for from `start`.
size_t LengthThrough(std::string_view text, std::string_view closer, size_t start) {
  const size_t found = text.find(closer, start);
  return found == std::string_view::npos ? text.size() : found + closer.size();
}

size_t BlankLength(std::string_view text) {
  if (text.starts_with("--")) return LengthThrough(text, "\n", 2);
  if (text.starts_with("/*")) return LengthThrough(text, "*/", 2);
  if (text.starts_with("\xEF\xBB\xBF")) return 3;
  return std::min(text.find_first_not_of(" \t\n\v\f\r"), text.size());
}

Token ReadQuoted(std::string_view text) {
  const char quote = text[0] == '[' ? ']' : text[0];
  size_t length = LengthThrough(text, {&quote, 1}, 1);
  while (quote != ']' && length < text.size() && text[length] == quote) {
    length = LengthThrough(text, {&quote, 1}, length + 1);
  }
  Token token{.kind = quote == '\'' ? TokenKind::kString : TokenKind::kQuoted,
              .source = text.substr(0, length)};
  if (token.kind == TokenKind::kString && length > kLongestName) return token;
  token.text = LowerSqlName(token.Unquoted());
  return token;
}

size_t SymbolLength(std::string_view text) {
  for (const std::string_view symbol :
       {"->>", "->", "||", "<<", ">>", "<=", ">=", "<>", "==", "!="}) {
    if (text.starts_with(symbol)) return symbol.size();
  }
  return 1;
}

Token ReadToken(std::string_view text) {
  const char first = text[0];
  const char second = text.size() > 1 ? text[1] : '\0';
  if (first == '\'' || first == '"' || first == '`' || first == '[') return ReadQuoted(text);
  if ((first == 'x' || first == 'X') && second == '\'') {
    return {.kind = TokenKind::kValue, .source = text.substr(0, LengthThrough(text, "'", 2))};
  }
  const bool number = IsSqlDigit(first) || (first == '.' && IsSqlDigit(second));
  const bool value = number || std::string_view("?:@$#").find(first) != std::string_view::npos;
  if (!value && !IsSqlWordByte(first)) {
    const std::string_view symbol = text.substr(0, SymbolLength(text));
    return {.kind = TokenKind::kSymbol, .source = symbol, .text = std::string(symbol)};
  }
  size_t length = 1;
  while (length < text.size() && (IsSqlWordByte(text[length]) || (number && text[length] == '.'))) {
    ++length;
  }
  const std::string_view source = text.substr(0, length);
  if (value) return {.kind = TokenKind::kValue, .source = source};
  return {.kind = TokenKind::kWord, .source = source, .text = LowerSqlName(source)};
}

// END may also be a column's name, but not straight after an operand.
bool Closes(const Token& open, const Token& token) {
  if (open.kind == TokenKind::kGroup) return token.Is(")");
  if (open.kind != TokenKind::kCase || !token.Is("end") || open.children.empty()) return false;
  return open.children.back().EndsOperand() || open.children.back().IsSoftOperatorWord();
}

std::string_view Spanning(std::string_view first, std::string_view last) {
  return {first.data(), last.data() + last.size()};
}

}  // namespace

std::string Token::Unquoted() const {
  if (kind != Kind::kQuoted && kind != Kind::kString) return std::string(source);
  std::string inner;
  for (size_t i = 1; i + 1 < source.size(); i += source[i] == source.back() ? 2 : 1) {
    inner += source[i];
  }
  return inner;
}

bool Token::IsOperatorWord() const {
  return IsAny({"and",  "or",       "not",   "is",     "in",      "between", "like",
                "glob", "regexp",   "match", "escape", "collate", "when",    "then",
                "else", "distinct", "all",   "from",   "as",      "over",    "exists"});
}

std::string LowerSqlName(std::string_view name) {
  std::string lower(name);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<Token> Tokenize(std::string_view sql) {
  std::vector<Token> open(1);  // The whole text, then each group that is not closed yet.
  while (!sql.empty()) {
    if (const size_t blank = BlankLength(sql); blank > 0) {
      sql.remove_prefix(blank);
      continue;
    }
    Token token = ReadToken(sql);
    sql.remove_prefix(token.source.size());
    if (token.Is("(") || token.Is("case")) {
      if (open.size() > kMaxSqlDepth) throw UnclearSql();
      open.push_back(
          {.kind = token.Is("(") ? TokenKind::kGroup : TokenKind::kCase, .source = token.source});
      continue;
    }
    if (Closes(open.back(), token)) {
      open.back().source = Spanning(open.back().source, token.source);
      token = std::move(open.back());
      open.pop_back();
    }
    open.back().children.push_back(std::move(token));
  }
  if (open.size() > 1) throw UnclearSql();
  return std::move(open.front().children);
}

const Token& At(Tokens tokens, size_t index) {
  static const Token kNothing;
  return index < tokens.size() ? tokens[index] : kNothing;
}

size_t IndexOf(Tokens tokens, std::initializer_list<std::string_view> words) {
  const auto found = std::find_if(tokens.begin(), tokens.end(),
                                  [&](const Token& token) { return token.IsAny(words); });
  return static_cast<size_t>(found - tokens.begin());
}

Tokens From(Tokens tokens, size_t index) { return tokens.subspan(std::min(index, tokens.size())); }

std::vector<Tokens> SplitAt(Tokens tokens, std::initializer_list<std::string_view> separators) {
  std::vector<Tokens> runs;
  while (!tokens.empty()) {
    runs.push_back(tokens.first(IndexOf(tokens, separators)));
    tokens = From(tokens, runs.back().size() + 1);
  }
  return runs;
}

std::string_view SourceOf(Tokens tokens) {
  return tokens.empty() ? "" : Spanning(tokens.front().source, tokens.back().source);
}

}  // namespace datanotes
