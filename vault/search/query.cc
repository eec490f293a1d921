#include "vault/search/query.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/text.h"
#include "vault/search/words.h"

namespace datanotes {
namespace {

// With the plain forms of the spaces and quotes that keyboards put in.
std::string PlainQuery(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const int32_t c = FirstCodePoint(text);
    const std::string_view character = c < 0 ? text.substr(0, 1) : FirstCharacter(text);
    text.remove_prefix(character.size());
    if (c < 0 || IsWhiteSpace(c)) {
      plain += ' ';
    } else {
      plain += c == U'“' || c == U'”' || c == U'„' ? "\"" : character;
    }
  }
  return plain;
}

// Whether two words with `gap` between them are one name, like e-mail or 2031-04-02.
bool JoinsWords(std::string_view gap) {
  return gap.empty() || gap == "’" ||
         (gap.size() == 1 && std::string_view("-'._/:@").find(gap) != std::string_view::npos);
}

// The terms of text that is in quotes, or else has no space. `text` ends after any '*'.
std::vector<SearchTerm> ReadTerms(std::string_view text, bool quoted) {
  std::vector<SearchTerm> terms;
  Word last;
  bool last_is_paired = false;
  const auto finish = [&](std::string_view rest) {
    if (terms.empty()) return;
    // A run may go on in the note. Its last character is then in the pair before, or starts one.
    if (last_is_paired) terms.back().words.pop_back();
    terms.back().prefix =
        last.unspaced ? !last_is_paired : rest.starts_with('*') || rest.ends_with("\"*");
  };
  ForEachWord(text, [&](const Word& word) {
    const std::string_view gap = text.substr(last.end, std::max(word.begin, last.end) - last.end);
    const bool starts_term = terms.empty() || (!quoted && !JoinsWords(gap));
    if (starts_term) {
      finish(gap);
      terms.emplace_back();
    }
    last_is_paired = !starts_term && word.unspaced && last.unspaced && word.begin < last.end;
    terms.back().words.emplace_back(word.folded);
    last = word;
    return true;
  });
  finish(text.substr(last.end));
  return terms;
}

// What lies between two spaces, or in quotes.
struct QueryPiece {
  std::vector<SearchTerm> terms;
  bool negated = false;
  bool is_or = false;
};

// Those that have words.
std::vector<QueryPiece> ReadPieces(std::string_view text) {
  constexpr size_t kNone = std::string_view::npos;
  std::vector<QueryPiece> pieces;
  for (size_t at = 0; (at = text.find_first_not_of(' ', at)) != kNone;) {
    const bool negated = text[at] == '-' && text.substr(at + 1, 1) != "-";
    if (negated) ++at;
    const size_t close = text.substr(at).starts_with('"') ? text.find('"', at + 1) : kNone;
    size_t end = std::min(text.find_first_of(" \"", at + (negated ? 0 : 1)), text.size());
    if (close != kNone) end = close + (text.substr(close + 1).starts_with('*') ? 2 : 1);
    const std::string_view piece = text.substr(at, end - at);
    if (auto terms = ReadTerms(piece, close != kNone); !terms.empty()) {
      pieces.push_back({std::move(terms), negated, !negated && piece == "OR"});
    }
    at = end;
  }
  return pieces;
}

}  // namespace

SearchQuery ParseSearchQuery(std::string_view text) {
  std::vector<QueryPiece> pieces = ReadPieces(PlainQuery(text));
  SearchQuery query;
  bool starts_side = true;
  for (QueryPiece& piece : pieces) {
    if (piece.is_or && !starts_side && &piece != &pieces.back()) {
      starts_side = true;
      continue;
    }
    if (std::exchange(starts_side, false)) query.emplace_back();
    for (SearchTerm& term : piece.terms) {
      (piece.negated ? query.back().unwanted : query.back().wanted).push_back(std::move(term));
    }
  }
  return query;
}

}  // namespace datanotes
