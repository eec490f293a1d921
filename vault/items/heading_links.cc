#include "vault/items/heading_links.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "vault/note/scalar.h"

namespace datanotes {
namespace {

// With one space for each run of spaces and of `marks`, and none at either end.
std::string WithoutMarks(std::string_view text, std::string_view marks) {
  std::string words;
  for (const char c : text) {
    if (c != ' ' && c != '\t' && marks.find(c) == std::string_view::npos) {
      words += c;
    } else if (!words.empty() && words.back() != ' ') {
      words += ' ';
    }
  }
  return std::string(Trim(words));
}

std::string WordsOfHeading(std::string_view text) {
  return Lower(WithoutMarks(text, R"(!"#$%&()*+,.:;<=>?@^`{|}~/[]\)"));
}

// As much of it as a link can hold.
std::string HeadingInLink(std::string_view text) {
  return WithoutMarks(text,
                      text.find("%%") == std::string_view::npos ? R"(:#|^\[])" : R"(:#|^\[]%)");
}

std::string AnchorOf(std::string_view text) {
  std::string anchor;
  for (const char c : Lower(text)) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '-' || c == '_' || byte >= 0x80 || !IsPunctuation(byte)) anchor += c == ' ' ? '-' : c;
  }
  return anchor;
}

[[noreturn]] void RefuseLostLink(std::string_view link) {
  Fail(Code::kConstraint,
       "its link to the heading {} would name another heading, or none; choose a text whose words "
       "no other heading of that note has",
       QuotedExcerpt(link));
}

}  // namespace

HeadingLinks::Outline::Outline(std::vector<Heading> all) : headings(std::move(all)) {
  for (size_t i = 0; i < headings.size(); ++i) {
    by_words[WordsOfHeading(headings[i].text)].push_back(i);
    by_anchor.emplace(AnchorOf(headings[i].text), i);
  }
  by_words.erase("");
}

std::vector<size_t> HeadingLinks::Outline::Find(const std::vector<std::string>& parts) const {
  std::vector<size_t> path;
  for (const std::string& part : parts) {
    const auto named = by_words.find(WordsOfHeading(part));
    if (named == by_words.end()) return {};
    const std::vector<size_t>& all = named->second;
    auto found = all.begin();
    if (!path.empty()) {
      found = std::find_if(std::ranges::upper_bound(all, path.back()), all.end(), [&](size_t i) {
        return headings[i].level > headings[path.back()].level;
      });
    }
    if (found == all.end()) return {};
    path.push_back(*found);
  }
  return path;
}

HeadingLinks::HeadingLinks(std::vector<Heading> before, std::vector<Heading> after)
    : before_(std::move(before)), after_(std::move(after)) {}

std::optional<std::string> HeadingLinks::Follow(std::string_view link) const {
  if (link.starts_with('^')) return std::nullopt;  // It names a block.
  std::vector<std::string> parts;
  for (size_t at = 0, end = 0; at < link.size(); at = end + 1) {
    end = std::min(link.find('#', at), link.size());
    if (end > at) parts.emplace_back(link.substr(at, end - at));
  }
  const std::vector<size_t> path = before_.Find(parts);
  if (path.empty()) {
    const auto named = before_.by_anchor.find(std::string(link));
    if (named == before_.by_anchor.end()) return std::nullopt;
    std::string anchor = AnchorOf(after_.headings[named->second].text);
    if (anchor.empty() || after_.by_anchor.at(anchor) != named->second) RefuseLostLink(link);
    return anchor;
  }
  bool renamed = false;
  for (size_t i = 0; i < path.size(); ++i) {
    const std::string& text = after_.headings[path[i]].text;
    if (text == before_.headings[path[i]].text) continue;
    parts[i] = HeadingInLink(text);
    renamed = true;
  }
  const std::vector<size_t> now = after_.Find(parts);
  if (now.empty() || now.back() != path.back()) RefuseLostLink(link);
  return renamed ? std::optional(fmt::format("{}", fmt::join(parts, "#"))) : std::nullopt;
}

}  // namespace datanotes
