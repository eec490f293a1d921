#include "vault/markdown/url_reader.h"

#include <algorithm>
#include <array>

#include "base/path.h"
#include "base/text.h"
#include "vault/yaml/lines.h"

namespace datanotes::markdown {
namespace {

constexpr auto kUrlAttributes =
    std::to_array<std::string_view>({"href", "poster", "src", "srcset"});

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool IsWhite(char c) { return static_cast<unsigned char>(c) <= ' '; }

bool IsInName(char c) { return IsLetter(c) || yaml::IsDigit(c) || c == '-'; }

bool HasScheme(std::string_view url) {
  size_t end = 0;
  while (end < url.size() && (IsInName(url[end]) || url[end] == '+' || url[end] == '.')) ++end;
  return url.starts_with("//") || (end > 0 && yaml::At(url, end) == ':');
}

// Without its fragment or query. "&#39;" starts no fragment, and "Why?.md" has no query.
size_t PathSize(std::string_view url) {
  size_t hash = url.find('#');
  while (hash != std::string_view::npos && hash > 0 && url[hash - 1] == '&') {
    hash = url.find('#', hash + 1);
  }
  const std::string_view path = url.substr(0, hash);
  const size_t query = path.find('?');
  const bool has_query = query != std::string_view::npos && !IsNotePath(path) &&
                         FileNameOf(path.substr(0, query)).find('.') != std::string_view::npos;
  return has_query ? query : path.size();
}

bool EndsWord(char c) { return IsWhite(c) || c == '<' || c == '>' || c == '"' || c == '\''; }

}  // namespace

std::string_view ElementName(std::string_view text) {
  if (!IsLetter(yaml::At(text, 0))) return {};
  size_t end = 1;
  while (IsInName(yaml::At(text, end))) ++end;
  return text.substr(0, end);
}

bool EndsInUrlAttribute(std::string_view text) {
  return std::ranges::any_of(kUrlAttributes, [&](std::string_view name) {
    return text.size() >= name.size() && SameName(text.substr(text.size() - name.size()), name);
  });
}

size_t UrlReader::TakeDestination(size_t at) {
  const auto destination = DestinationAt(SkipWhite(at + 1));
  if (!destination) return at;
  const size_t close = SkipWhite(SkipTitle(SkipWhite(destination->after)));
  if (yaml::At(text_, close) != ')') return at;
  Add(LinkKind::kMarkdown, destination->range, destination->quote);
  return close + 1;
}

size_t UrlReader::TakeDefinition(size_t at) {
  // [^1]: is a footnote.
  if (yaml::At(text_, at) != '[' || yaml::At(text_, at + 1) == '^') return at;
  size_t close = at + 1;
  while (close < text_.size() && text_[close] != '[' && text_[close] != ']') {
    close += text_[close] == '\\' ? 2 : 1;
  }
  if (close == at + 1 || yaml::At(text_, close) != ']' || yaml::At(text_, close + 1) != ':') {
    return at;
  }
  const size_t begin = SkipWhite(close + 2);
  const auto destination = DestinationAt(begin);
  // Nor are [key]:: value and [label]: [[a]] definitions.
  if (!destination || destination->after == begin || text_[begin] == ':' || text_[begin] == '[') {
    return at;
  }
  for (const size_t end : {SkipTitle(SkipWhite(destination->after)), destination->after}) {
    const size_t rest = yaml::SkipSpaces(text_, end);
    if (rest < text_.size() && !yaml::IsBreak(text_[rest])) continue;
    Add(LinkKind::kMarkdown, destination->range, destination->quote);
    return SkipWhite(rest);
  }
  return at;
}

size_t UrlReader::TakeTag(size_t at) {
  const std::string_view element = ElementName(text_.substr(at + 1));
  size_t next = at + 1 + element.size();
  const char after = yaml::At(text_, next);
  if (element.empty() || !(IsWhite(after) || after == '>' || after == '/')) return at;
  const size_t known = targets_.size();
  while (yaml::At(text_, next = SkipWhite(next)) != '>') {
    const size_t begin = next;
    while (next < text_.size() && !EndsWord(text_[next]) && text_[next] != '=') ++next;
    const std::string_view name = text_.substr(begin, next - begin);
    const size_t equals = SkipWhite(next);
    const bool has_value = yaml::At(text_, equals) == '=';
    const auto value = has_value ? AttributeValueAt(SkipWhite(equals + 1)) : std::nullopt;
    // In "a <b and [[c]] > d" there is no tag.
    if (name.empty() || name.find('[') != std::string_view::npos || (has_value && !value)) {
      targets_.resize(known);
      return at;
    }
    if (!value) continue;
    AddAttribute(name, *value);
    next = value->after;
  }
  return next + 1;
}

size_t UrlReader::SkipWhite(size_t at) const {
  for (size_t marks = 0; at < text_.size(); ++at) {
    if (yaml::IsBreak(text_[at])) {
      marks = quotes_;
    } else if (text_[at] == '>' && marks > 0) {
      --marks;
    } else if (!yaml::IsSpace(text_[at])) {
      break;
    }
  }
  return at;
}

std::optional<UrlReader::Value> UrlReader::DestinationAt(size_t at) const {
  constexpr int kMaxParentheses = 32;
  const bool angled = yaml::At(text_, at) == '<';
  const size_t begin = angled ? at + 1 : at;
  int depth = 0;
  for (at = begin; depth <= kMaxParentheses; ++at) {
    const char c = yaml::At(text_, at);
    if (c == '\\' && !IsWhite(yaml::At(text_, at + 1))) {
      ++at;
    } else if (angled) {
      if (c == '>') return Value{{begin, at}, '<', at + 1};
      if (c == '<' || c == '\0' || yaml::IsBreak(c)) break;
    } else if (IsWhite(c) || (c == ')' && depth == 0)) {
      if (depth == 0) return Value{{begin, at}, '\0', at};
      break;
    } else if (c == '(' || c == ')') {
      depth += c == '(' ? 1 : -1;
    }
  }
  return std::nullopt;
}

std::optional<UrlReader::Value> UrlReader::AttributeValueAt(size_t at) const {
  const char quote = yaml::At(text_, at);
  if (quote == '"' || quote == '\'') {
    const size_t close = text_.find(quote, at + 1);
    if (close == std::string_view::npos) return std::nullopt;
    return Value{{at + 1, close}, quote, close + 1};
  }
  size_t end = at;
  while (end < text_.size() && !EndsWord(text_[end]) && !text_.substr(end).starts_with("/>")) ++end;
  return Value{{at, end}, '\0', end};
}

size_t UrlReader::SkipTitle(size_t at) const {
  const char open = yaml::At(text_, at);
  if (open != '"' && open != '\'' && open != '(') return at;
  const char close = open == '(' ? ')' : open;
  size_t end = at + 1;
  while (end < text_.size() && text_[end] != close && text_[end] != open) {
    end += text_[end] == '\\' ? 2 : 1;
  }
  return yaml::At(text_, end) == close ? end + 1 : at;
}

void UrlReader::AddAttribute(std::string_view name, const Value& value) {
  const auto is_name = [&](std::string_view known) { return SameName(name, known); };
  if (std::ranges::none_of(kUrlAttributes, is_name)) return;
  const auto [begin, end] = value.range;
  const std::string_view text = text_.substr(0, end);
  if (!is_name("srcset")) {
    const std::string_view url = Trim(text.substr(begin));
    const auto first = static_cast<size_t>(url.data() - text.data());
    Add(LinkKind::kHtml, {first, first + url.size()}, value.quote, !is_name("href"));
  } else {
    // As in "a.png 1x, b.png 2x".
    for (size_t at = SkipWhite(begin); at < end;) {
      size_t last = at;
      while (last < end && !IsWhite(text[last])) ++last;
      if (last > at && text[last - 1] == ',') --last;
      Add(LinkKind::kHtml, {at, last}, value.quote, /*embed=*/true);
      at = SkipWhite(std::min(text.find(',', last), end) + 1);
    }
  }
}

void UrlReader::Add(LinkKind kind, Range url, char quote, bool embed) {
  const std::string_view text = text_.substr(url.begin, url.end - url.begin);
  if (text.empty() || text == "#" || HasScheme(text)) return;
  const size_t size = PathSize(text);
  // Neither an anchor on the page nor a template's {{placeholder}} is a file.
  if (kind == LinkKind::kHtml && (size == 0 || text.find('{') != std::string_view::npos)) return;
  const size_t hash = text.find('#', size);
  const Range heading =
      hash != std::string_view::npos ? Range{url.begin + hash + 1, url.end} : Range();
  targets_.push_back({{url.begin, url.begin + size}, kind, quote, embed, heading});
}

}  // namespace datanotes::markdown
