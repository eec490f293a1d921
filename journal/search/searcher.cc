#include "journal/search/searcher.h"

#include <cstddef>
#include <utility>

namespace datanotes {

std::shared_ptr<const SearchResult> Searcher::Search(SearchIndex& index, const Home& home,
                                                     const Snapshot& snapshot,
                                                     const std::string& text) {
  constexpr size_t kRemembered = 16;
  for (const auto& known : latest_) {
    if (known->snapshot == snapshot && known->text == text) return known;
  }
  SearchResult result{snapshot, text, ParseSearchQuery(text), {}, excluded_};
  if (!result.query.empty()) result.scores = index.Search(home, snapshot, result.query);
  if (latest_.size() == kRemembered) latest_.erase(latest_.begin());
  return latest_.emplace_back(std::make_shared<const SearchResult>(std::move(result)));
}

}  // namespace datanotes
