#include "vault/yaml/writer.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "base/error.h"
#include "base/text.h"
#include "vault/yaml/lines.h"

namespace datanotes::yaml {
namespace {

constexpr size_t kIndent = 2;
constexpr std::string_view kDecimalDigits = "0123456789";

// Calls `visit` with each character and its bytes.
template <typename Visit>
void ForEachCharacter(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &character);
    if (size < 0) Fail(Code::kConstraint, "a value is not UTF-8 text; convert it to UTF-8");
    visit(character, text.substr(0, static_cast<size_t>(size)));
    text.remove_prefix(static_cast<size_t>(size));
  }
}

// Control characters, and those that some reader takes for a line break or refuses.
bool NeedsEscape(int32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || c == 0x2028 || c == 0x2029 || c == 0xFEFF ||
         (c >= 0xFDD0 && c <= 0xFDEF) || c == 0xFFFE || c == 0xFFFF;
}

bool HasEscapes(std::string_view text, bool but_line_feeds = false) {
  bool found = false;
  ForEachCharacter(text, [&](int32_t c, std::string_view /*bytes*/) {
    found = found || (NeedsEscape(c) && !(but_line_feeds && c == '\n'));
  });
  return found;
}

bool HasOnly(std::string_view text, std::string_view allowed) {
  return !text.empty() && text.find_first_not_of(allowed) == std::string_view::npos;
}

// In any base, with any separators, or in the sixties of YAML 1.1.
bool LooksLikeNumber(std::string_view text) {
  if (text.starts_with('+') || text.starts_with('-')) text.remove_prefix(1);
  if (SameName(text, ".inf") || SameName(text, ".nan")) return true;
  if (At(text, 0) == '0' && HasOnly(text.substr(1, 1), "xXoObB")) {
    return HasOnly(text.substr(2), "0123456789abcdefABCDEF_");
  }
  const size_t exponent = text.find_first_of("eE");
  return HasOnly(text.substr(0, exponent), "0123456789_:.") &&
         (exponent == std::string_view::npos || HasOnly(text.substr(exponent + 1), "0123456789+-"));
}

bool LooksLikeDate(std::string_view text) {
  return text.size() >= 8 && HasOnly(text.substr(0, 4), kDecimalDigits) && text[4] == '-' &&
         HasOnly(text, "0123456789-+:.TtZ ");
}

bool WouldBeRetyped(std::string_view text) {
  constexpr std::array<std::string_view, 12> kWords{"null", "~",   "true", "false", "yes", "no",
                                                    "on",   "off", "y",    "n",     "=",   "<<"};
  const auto is = [&](std::string_view word) { return SameName(text, word); };
  return (text.size() <= 5 && std::any_of(kWords.begin(), kWords.end(), is)) ||
         LooksLikeNumber(text) || LooksLikeDate(text);
}

bool CanBePlain(std::string_view text, const Style& style) {
  if (text.empty() || HasOnly(text.substr(0, 1), "?:,[]{}#&*!|>'\"%@` ") ||
      HasOnly(text.substr(0, 2), "- ") || text.starts_with("...") || text.ends_with(' ') ||
      text.ends_with(':') || text.find(": ") != std::string_view::npos ||
      text.find(" #") != std::string_view::npos) {
    return false;
  }
  if (style.strings == Strings::kDates && LooksLikeDate(text)) return true;
  if (style.in_flow && text.find_first_of(",[]{}?") != std::string_view::npos) return false;
  return !WouldBeRetyped(text);
}

std::string DoubleQuoted(std::string_view text) {
  std::string out = "\"";
  ForEachCharacter(text, [&](int32_t c, std::string_view bytes) {
    constexpr std::string_view kEscaped = "\"\\\n\r\t";
    if (const size_t at = kEscaped.find(bytes); at != std::string_view::npos) {
      out += '\\';
      out += std::string_view("\"\\nrt")[at];
    } else if (NeedsEscape(c)) {
      out += fmt::format("\\u{:04X}", c);
    } else {
      out += bytes;
    }
  });
  return out + '"';
}

std::string SingleQuoted(std::string_view text) {
  std::string out = "'";
  for (const char c : text) out.append(c == '\'' ? 2 : 1, c);
  return out + '\'';
}

std::string WriteString(std::string_view text, const Style& style) {
  if (style.quote == '"' || HasEscapes(text)) return DoubleQuoted(text);
  if (style.quote == '\'') return SingleQuoted(text);
  return CanBePlain(text, style) ? std::string(text) : DoubleQuoted(text);
}

// Spaces at a line's end would not survive an editor, and at the start would read as indentation.
bool CanBeLiteral(std::string_view text) {
  return text.find('\n') != std::string_view::npos && !HasOnly(text.substr(0, 1), " \n") &&
         !text.ends_with("\n\n") && !text.ends_with(' ') &&
         text.find(" \n") == std::string_view::npos && !HasEscapes(text, /*but_line_feeds=*/true);
}

Written WriteLiteral(std::string_view text, size_t column, const Style& style) {
  Written written{.head = text.ends_with('\n') ? "|" : "|-"};
  for (size_t at = 0; at < text.size(); at = NextLine(text, at)) {
    const std::string_view line = text.substr(at, LineEnd(text, at) - at);
    if (!line.empty()) written.lines.append(column, ' ');
    written.lines += line;
    written.lines += style.line_break;
  }
  return written;
}

}  // namespace

std::string FloatText(double number) {
  std::string text = fmt::format("{}", number);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string WriteKey(std::string_view key, const Style& style) {
  return WriteString(key, {.in_flow = style.in_flow, .quote = style.quote});
}

std::string WriteInline(const Json& value, const Style& style) {
  if (value.is_string()) return WriteString(value.get_ref<const std::string&>(), style);
  if (value.is_number_float() && std::isfinite(value.get<double>())) {
    return FloatText(value.get<double>());
  }
  if (!value.is_structured()) return Dump(value);
  const Style inner{.strings = style.strings, .in_flow = true};
  std::string out;
  for (auto it = value.begin(); it != value.end(); ++it) {
    if (!out.empty()) out += ", ";
    if (value.is_object()) out += WriteKey(it.key(), inner) + ": ";
    out += WriteInline(*it, inner);
  }
  if (value.is_object()) return '{' + out + '}';
  // The spaces keep a list in a list from reading as a link.
  return value.size() == 1 && value[0].is_array() ? "[ " + out + " ]" : '[' + out + ']';
}

Written WriteBlock(const Json& value, size_t column, bool item, const Style& style) {
  if (value.is_string() && style.literals && style.quote == '\0' &&
      CanBeLiteral(value.get_ref<const std::string&>())) {
    return WriteLiteral(value.get_ref<const std::string&>(), column + kIndent, style);
  }
  if (!value.is_structured() || value.empty()) return {.head = WriteInline(value, style)};
  Style inner = style;
  inner.quote = '\0';
  Written written;
  for (auto it = value.begin(); it != value.end(); ++it) {
    written.lines +=
        WriteEntry(value.is_object() ? &it.key() : nullptr, *it, column + kIndent, inner);
  }
  if (item) {
    const size_t first = column + kIndent;
    written.head = written.lines.substr(first, LineEnd(written.lines, 0) - first);
    written.lines.erase(0, NextLine(written.lines, 0));
  }
  return written;
}

std::string WriteEntry(const std::string* key, const Json& value, size_t column,
                       const Style& style) {
  const Written written = WriteBlock(value, column, key == nullptr, style);
  std::string out(column, ' ');
  out += key == nullptr ? "-" : WriteKey(*key, style) + ':';
  if (!written.head.empty()) out += ' ';
  out += written.head;
  out += style.line_break;
  out += written.lines;
  return out;
}

}  // namespace datanotes::yaml
