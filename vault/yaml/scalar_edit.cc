#include "vault/yaml/scalar_edit.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <utility>

#include "base/text.h"
#include "vault/yaml/writer.h"

namespace datanotes::yaml {
namespace {

bool IsFoldable(uint32_t c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

size_t CharacterEnd(std::string_view text, size_t at) {
  ++at;
  while (IsContinuation(At(text, at))) ++at;
  return at;
}

// Walks a scalar's value and its written form together. Whatever the style does to white space, the
// other characters of the two pair up.
class ScalarWalk {
 public:
  ScalarWalk(std::string_view text, const Node& node, char style)
      : text_(text.substr(0, node.end)), value_(node.scalar), style_(style), written_(node.begin) {
    if (style == '"' || style == '\'') ++written_;
    if (style == '|' || style == '>') written_ = NextLine(text_, written_);
  }

  // Where the character that starts at `offset` of the value is written.
  size_t Begin(size_t offset) {
    End(offset);
    SkipWhite();
    return written_;
  }

  // Where the value's text before `offset` ends.
  size_t End(size_t offset) {
    for (; at_ < offset; at_ = CharacterEnd(value_, at_)) {
      if (IsFoldable(static_cast<unsigned char>(value_[at_]))) continue;
      SkipWhite();
      written_ = std::min(Next().end, text_.size());
    }
    return written_;
  }

 private:
  struct Character {
    size_t end;
    bool white;
  };

  void SkipWhite() {
    while (written_ < text_.size() && Next().white) written_ = Next().end;
  }

  Character Next() const {
    const char c = At(text_, written_);
    if (c == '\'' && style_ == '\'') return {written_ + 2, false};
    if (c != '\\' || style_ != '"') {
      return {CharacterEnd(text_, written_), IsFoldable(static_cast<unsigned char>(c))};
    }
    const char kind = At(text_, written_ + 1);
    const size_t power = std::string_view("xuU").find(kind);
    if (power == std::string_view::npos) {
      return {written_ + 2, std::string_view("tnr \t\n\r").find(kind) != std::string_view::npos};
    }
    const std::string_view digits = text_.substr(written_ + 2, size_t{2} << power);
    uint32_t code = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
    const bool half = code >= 0xD800 && code < 0xDC00;  // Of a surrogate pair.
    return {written_ + (2 + digits.size()) * (half ? 2 : 1), IsFoldable(code)};
  }

  std::string_view text_;
  std::string_view value_;
  char style_;
  size_t written_;
  size_t at_ = 0;
};

std::string EscapedIn(char style, std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (style == '"' && (c == '"' || c == '\\')) escaped += '\\';
    if (style == '\'' && c == '\'') escaped += '\'';
    escaped += c;
  }
  return escaped;
}

}  // namespace

std::vector<Splice> SpliceScalar(std::string_view text, const Node& node, bool in_flow,
                                 std::vector<Splice> changes) {
  const char style = node.plain ? '\0' : At(text, node.begin);
  // To YAML, an unquoted [[link]] is within brackets too.
  const bool bracketed = in_flow || node.scalar.starts_with('[');
  const auto needs_quotes = [&](const Splice& change) {
    return bracketed ? change.text.find_first_of("\"'\\[]{}:?,&*!%@`>") != std::string::npos
                     : change.text.find(": ") != std::string::npos;
  };
  if (node.plain && std::ranges::any_of(changes, needs_quotes)) {
    const std::string value = ApplySplices(node.scalar, std::move(changes));
    return {{node.begin, node.end, WriteInline(value, {.quote = '"'})}};
  }
  ScalarWalk walk(text, node, style);
  for (Splice& change : changes) {
    change.begin = walk.Begin(change.begin);
    change.end = walk.End(change.end);
    change.text = EscapedIn(style, change.text);
  }
  return changes;
}

}  // namespace datanotes::yaml
