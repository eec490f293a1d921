#include "vault/schema/placeholders.h"

#include <optional>

#include "base/text.h"
#include "vault/note/dates.h"
#include "vault/note/links.h"

namespace datanotes {
namespace {

// Appends the text between `done` and `part`, which is a view of `text`, and moves past `part`.
void CopyUpTo(std::string_view text, std::string_view part, size_t& done, std::string& out) {
  const auto start = static_cast<size_t>(part.data() - text.data());
  out += text.substr(done, start - done);
  done = start + part.size();
}

std::string DisplayItem(Type type, const Cell& item, std::string_view format, LinkAs links) {
  std::string text = ToText(item);
  if (type == Type::kBoolean) return text == "1" ? "true" : "false";
  if (type == Type::kLink) {
    const std::optional<Wikilink> link = ParseWikilink(text);
    const bool by_alias = links == LinkAs::kAlias && link && !link->alias.empty();
    return std::string(by_alias ? link->alias : LinkName(text));
  }
  return format.empty() ? text : FormatDate(text, format);
}

}  // namespace

std::vector<Placeholder> FindPlaceholders(std::string_view text) {
  std::vector<Placeholder> placeholders;
  size_t open = text.find('{');
  while (open != std::string_view::npos) {
    const size_t close = text.find_first_of("{}\n", open + 1);
    if (close == std::string_view::npos) break;
    if (text[close] == '}' && close > open + 1) {
      const std::string_view inside = text.substr(open + 1, close - open - 1);
      const size_t colon = inside.find(':');
      placeholders.push_back(
          {.whole = text.substr(open, close - open + 1),
           .subject = Trim(inside.substr(0, colon)),
           .format = colon == std::string_view::npos ? "" : inside.substr(colon + 1)});
    }
    open = text.find('{', close);
  }
  return placeholders;
}

std::string FillPlaceholders(std::string_view text,
                             const std::function<std::string(const Placeholder&)>& fill) {
  std::string filled;
  size_t done = 0;
  for (const Placeholder& placeholder : FindPlaceholders(text)) {
    CopyUpTo(text, placeholder.whole, done, filled);
    filled += fill(placeholder);
  }
  return filled.append(text.substr(done));
}

std::string ReplaceName(std::string_view text, std::span<const std::string_view> names,
                        std::string_view from, std::string_view to) {
  std::string replaced;
  size_t done = 0;
  for (const std::string_view name : names) {
    if (!SameName(name, from)) continue;
    CopyUpTo(text, name, done, replaced);
    replaced += to;
  }
  return replaced.append(text.substr(done));
}

std::string Display(const ValueType& type, const Cell& value, std::string_view format,
                    LinkAs links) {
  std::string text;
  for (const Value& item : ItemsOf(type, value)) {
    if (!text.empty()) text += ", ";
    text += DisplayItem(type.element(), Borrow(item), format, links);
  }
  return text;
}

}  // namespace datanotes
