#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "journal/search/search_index.h"
#include "vault/obsidian/settings.h"

namespace datanotes {

struct SearchResult {
  Snapshot snapshot;
  std::string text;
  SearchQuery query;
  Scores scores;
  // Their notes are among the scores, so that only those which are asked for need be tested.
  std::shared_ptr<const ExcludedFiles> excluded;
};

// The searches of one statement, since a join asks again at each row.
class Searcher {
 public:
  explicit Searcher(ExcludedFiles excluded)
      : excluded_(std::make_shared<const ExcludedFiles>(std::move(excluded))) {}

  std::shared_ptr<const SearchResult> Search(SearchIndex& index, const Home& home,
                                             const Snapshot& snapshot, const std::string& text);

 private:
  std::shared_ptr<const ExcludedFiles> excluded_;
  std::vector<std::shared_ptr<const SearchResult>> latest_;
};

}  // namespace datanotes
