#include "journal/search/ranking.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/progress.h"

namespace datanotes {
namespace {

// BM25's k1 and b, as FTS5 has them.
constexpr double kSaturation = 1.2;
constexpr double kLengthShare = 0.75;
// What an occurrence counts for, beside one in the body.
constexpr double kNameWeight = 10;
constexpr double kHeadingWeight = 4;

class Ranker {
 public:
  explicit Ranker(const Coverage& coverage) : coverage_(coverage) {
    double words = 0;
    for (const Coverage::Part& part : coverage.parts()) {
      notes_ += part.live_rows;
      words += part.live_words;
    }
    mean_words_ = std::max(words, 1.0) / std::max(notes_, 1.0);
  }

  Scores Meet(Alternative alternative) const {
    // A long word is likely a rare one, and leaves few notes for the others to be weighed in.
    std::ranges::stable_sort(alternative.wanted, std::greater(), Letters);
    std::optional<Scores> scores;
    for (const SearchTerm& term : alternative.wanted) {
      if (!scores || !scores->empty()) scores = Narrow(scores, term);
    }
    Scores found = scores ? *std::move(scores) : Everything();
    for (const SearchTerm& term : alternative.unwanted) {
      if (found.empty()) break;
      ForEachNote(term, [&](NoteId note, uint32_t /*words*/, const Occurrences& /*where*/) {
        found.erase(note);
      });
    }
    return found;
  }

 private:
  static size_t Letters(const SearchTerm& term) {
    size_t letters = 0;
    for (const std::string& word : term.words) letters += word.size();
    return letters;
  }

  template <typename Visit>
  void ForEachNote(const SearchTerm& term, const Visit& visit) const {
    for (const Coverage::Part& part : coverage_.parts()) {
      CheckInterrupt();
      if (part.live_rows == 0) continue;
      part.index->ForEachMatch(term, [&](const Occurrences& where) {
        const size_t row = where.row();
        if (const NoteId note = part.notes.at(row))
          visit(note, part.index->entries()[row].words, where);
      });
    }
  }

  // A name says as much of a long note as of a short one.
  double Frequency(uint32_t words, const Occurrences& where) const {
    const auto counts = where.Count();
    const double in_text = counts[kHeadingsField] * (kHeadingWeight - 1) +
                           counts[kPropertiesField] + counts[kBodyField];
    return counts[kNameField] * kNameWeight +
           in_text / (1 - kLengthShare + kLengthShare * words / mean_words_);
  }

  // Those of `so_far`, or of all notes, that have `term`, with its score added.
  Scores Narrow(const std::optional<Scores>& so_far, const SearchTerm& term) const {
    std::vector<std::pair<NoteId, double>> frequencies;
    double holders = 0;
    ForEachNote(term, [&](NoteId note, uint32_t words, const Occurrences& where) {
      ++holders;
      if (!so_far || so_far->contains(note))
        frequencies.emplace_back(note, Frequency(words, where));
    });
    const double rarity = std::log1p((notes_ - holders + 0.5) / (holders + 0.5));
    Scores scores(frequencies.size());
    for (const auto& [note, frequency] : frequencies) {
      scores[note] = (so_far ? so_far->at(note) : 0) +
                     rarity * frequency * (kSaturation + 1) / (frequency + kSaturation);
    }
    return scores;
  }

  Scores Everything() const {
    Scores scores;
    for (const Coverage::Part& part : coverage_.parts()) {
      for (const NoteId note : part.notes) {
        if (note != 0) scores[note] = 0;
      }
    }
    return scores;
  }

  const Coverage& coverage_;
  double notes_ = 0;
  double mean_words_;
};

}  // namespace

Scores ScoreNotes(const Coverage& coverage, const SearchQuery& query) {
  const Ranker ranker(coverage);
  Scores scores;
  for (const Alternative& alternative : query) {
    Scores met = ranker.Meet(alternative);
    if (scores.empty()) std::swap(scores, met);
    for (const auto& [note, score] : met) scores[note] += score;
  }
  return scores;
}

}  // namespace datanotes
