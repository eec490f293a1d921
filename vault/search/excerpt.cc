#include "vault/search/excerpt.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/text.h"
#include "vault/items/content.h"
#include "vault/search/property_texts.h"
#include "vault/search/words.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

// Follows one term through the words of a text.
class TermMatcher {
 public:
  explicit TermMatcher(const SearchTerm& term) : term_(&term) {}

  // Where the match starts that `word` completes, if any.
  std::optional<size_t> Take(const Word& word) {
    if (Fits(word, 0)) started_.push_back({word.begin, 0});
    std::optional<size_t> begin;
    size_t kept = 0;
    for (Start start : started_) {
      if (!Fits(word, start.words)) continue;
      if (++start.words == term_->words.size()) {
        begin = start.begin;
      } else {
        started_[kept++] = start;
      }
    }
    started_.resize(kept);
    return begin;
  }

  size_t seen_on = 0;  // The end of the last line on which it matched.

 private:
  struct Start {
    size_t begin;
    size_t words;  // How many have matched.
  };

  bool Fits(const Word& word, size_t index) const {
    const std::string& wanted = term_->words[index];
    return term_->prefix && index + 1 == term_->words.size() ? word.folded.starts_with(wanted)
                                                             : word.folded == wanted;
  }

  const SearchTerm* term_;
  std::vector<Start> started_;
};

struct MatchedLine {
  size_t terms = 0;
  Range match;  // The first on it.
};

MatchedLine BestLine(std::vector<TermMatcher> matchers, std::string_view text) {
  MatchedLine best;
  MatchedLine line;
  size_t line_end = 0;
  ForEachWord(text, [&](const Word& word) {
    for (TermMatcher& matcher : matchers) {
      const std::optional<size_t> begin = matcher.Take(word);
      if (!begin) continue;
      if (word.begin >= line_end) {
        line = {0, {*begin, word.end}};
        line_end = yaml::LineEnd(text, word.begin);
      }
      if (std::exchange(matcher.seen_on, line_end) != line_end) ++line.terms;
      if (line.terms > best.terms) best = line;
    }
    return best.terms < matchers.size();
  });
  return best;
}

// The offset `count` characters on from `at`, at most.
size_t SkipCharacters(std::string_view text, size_t at, size_t count) {
  for (; at < text.size() && count > 0; --count) {
    for (++at; at < text.size() && IsContinuation(text[at]);) ++at;
  }
  return at;
}

size_t SkipCharactersBack(std::string_view text, size_t at, size_t count) {
  for (; at > 0 && count > 0; --count) at = CutUtf8(text, at - 1).size();
  return at;
}

// The match amid its line, cut at spaces where there are any.
std::string SnippetAround(std::string_view text, Range match) {
  constexpr size_t kBefore = 50;
  constexpr size_t kAfter = 100;
  const size_t line = yaml::LineStart(text, match.begin);
  text = text.substr(line, yaml::LineEnd(text, match.end) - line);
  match = {match.begin - line, match.end - line};
  size_t begin = SkipCharactersBack(text, match.begin, kBefore);
  size_t end = SkipCharacters(text, match.end, kAfter);
  if (const size_t space = text.find(' ', begin); begin > 0 && space < match.begin) begin = space;
  if (const size_t space = text.rfind(' ', end);
      end < text.size() && space != std::string_view::npos && space >= match.end) {
    end = space;
  }
  std::string snippet = begin > 0 ? "…" : "";
  for (const char c : Trim(text.substr(begin, end - begin))) {
    const bool blank = static_cast<unsigned char>(c) <= ' ';
    if (!blank || !snippet.ends_with(' ')) snippet += blank ? ' ' : c;
  }
  return end < text.size() ? snippet + "…" : snippet;
}

}  // namespace

Excerpt FindExcerpt(const SearchQuery& query, std::string_view name, std::string_view text) {
  std::vector<TermMatcher> matchers;
  for (const Alternative& alternative : query) {
    for (const SearchTerm& term : alternative.wanted) matchers.emplace_back(term);
  }
  const Content content(text);
  std::vector<PropertyText> places = FindPropertyTexts(content);
  places.insert(places.begin(), {text.substr(content.body()), {content.body(), text.size()}});
  MatchedLine best;
  const PropertyText* best_place = nullptr;
  for (const PropertyText& place : places) {
    if (best.terms == matchers.size()) break;
    if (const MatchedLine line = BestLine(matchers, place.text); line.terms > best.terms) {
      best = line;
      best_place = &place;
    }
  }
  if (best_place == nullptr) return {std::nullopt, std::string(name)};

  // A value is written with more than it holds, so its match lies no earlier there.
  const auto [begin, end] = best.match;
  const size_t found =
      content.Text(best_place->range).find(best_place->text.substr(begin, end - begin), begin);
  const size_t at = best_place->range.begin + (found != std::string_view::npos ? found : 0);
  return {yaml::LineNumber(text, at), SnippetAround(best_place->text, best.match)};
}

}  // namespace datanotes
