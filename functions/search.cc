#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "functions/families.h"
#include "journal/search/searched_note.h"
#include "journal/search/searcher.h"
#include "vault/search/excerpt.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

// Best first, and then by path. Only as many are put in order as are asked for.
class SearchRows final : public Rows {
 public:
  // With a `path`, that note alone.
  SearchRows(std::shared_ptr<const SearchResult> result, Files& files,
             const std::optional<std::string>& path)
      : result_(std::move(result)), files_(files) {
    const Scores& scores = result_->scores;
    if (!path) {
      for (const auto& [note, score] : scores) heap_.emplace_back(score, note);
      std::ranges::make_heap(heap_);
    } else if (const auto note = snapshot().AtExactPath(*path);
               note && scores.contains(note->id())) {
      heap_.emplace_back(scores.at(note->id()), note->id());
    }
  }

  bool Next() override {
    excerpt_.reset();
    do {
      CheckInterrupt();
      if (!tied_.empty()) tied_.pop_back();
      if (tied_.empty()) TakeBest();
    } while (!tied_.empty() && result_->excluded->Has(note().path()));
    return !tied_.empty();
  }

  Value Get(size_t column) override {
    enum : uint8_t { kPath, kName, kTableName, kScore, kLine };
    switch (column) {
      case kPath:
        return std::string(note().path());
      case kName:
        return std::string(NoteNameOf(note().path()));
      case kTableName: {
        const Table* table = snapshot().TableOf(note());
        return table != nullptr ? table->full_name : Value();
      }
      case kScore:
        return score_;
      case kLine: {
        const std::optional<int> line = excerpt().line;
        return line ? int64_t{*line} : Value();
      }
      default:
        return excerpt().snippet;
    }
  }

  // Without one, SQLite would have every column read to tell rows apart.
  std::optional<int64_t> rowid() override { return Digest(result_->text, note().id()) >> 1U; }

 private:
  const Snapshot& snapshot() const { return result_->snapshot; }
  const NoteRef& note() const { return tied_.back(); }

  void TakeBest() {
    if (!heap_.empty()) score_ = heap_.front().first;
    for (; !heap_.empty() && heap_.front().first == score_; heap_.pop_back()) {
      tied_.push_back(snapshot().Find(heap_.front().second).value());
      std::ranges::pop_heap(heap_);
    }
    std::ranges::sort(tied_, std::greater(), &NoteRef::path);
  }

  const Excerpt& excerpt() {
    if (excerpt_) return *excerpt_;
    return excerpt_.emplace(FindExcerpt(result_->query, NoteNameOf(note().path()),
                                        SearchedText(snapshot(), files_, note())));
  }

  std::shared_ptr<const SearchResult> result_;
  Files& files_;
  std::vector<std::pair<double, NoteId>> heap_;
  double score_ = 0;
  std::vector<NoteRef> tied_;  // Those of that score which are left, from the last.
  std::optional<Excerpt> excerpt_;
};

std::unique_ptr<Rows> SearchNotes(Session& session, const Arguments& arguments,
                                  const Lookups& lookups) {
  Database& database = session.database();
  auto result = database.Search(ToText(arguments.Get("query")));
  return std::make_unique<SearchRows>(std::move(result), database.engine().files(),
                                      HintFor<std::string>(lookups, "path"));
}

}  // namespace

void AddSearchFunctions(Functions& functions) {
  functions.tables.push_back(
      {.declaration = {.name = "search_notes",
                       .required = {"query"},
                       .summary =
                           "Lists the notes that have all of the words, best first. It takes "
                           "\"a phrase\", -word, OR and prefix*.",
                       .example = "SELECT name, line, snippet FROM search_notes('nosfer*')"},
       .share = Share::kNotes,
       .columns = {{.name = "path", .type = "TEXT", .lookup = true},
                   {"name", "TEXT"},
                   {"table_name", "TEXT"},
                   {"score", "REAL"},
                   {"line", "INTEGER"},
                   {"snippet", "TEXT"}},
       .estimate = [](const Snapshot& snapshot) { return snapshot.size() / 20; },
       .rows = SearchNotes});
}

}  // namespace datanotes
