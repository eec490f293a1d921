#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "journal/search/fts5.h"
#include "journal/sqlite/connection.h"

namespace datanotes {

// The words of some notes, in a file or in memory. Once it is finished it never changes, so
// processes share a file without locks. One thread at a time. Failures throw SqlError: a file that
// is damaged, half written or of another release fails as soon as such a page is read.
class IndexPart {
 public:
  // One note. A file holds these as they lie in memory.
  struct Entry {
    uint64_t fingerprint = 0;
    uint32_t cost = 0;
    uint32_t words = 0;
  };

  // Starts one in the empty file at `path`, or in memory if that is "".
  static std::unique_ptr<IndexPart> Start(const std::string& path);
  void Add(Entry entry, std::string_view name, std::string_view text);
  void Finish();

  static std::unique_ptr<IndexPart> Open(const std::string& path);

  const std::string& path() const { return path_; }
  // By row.
  std::span<const Entry> entries() const { return entries_; }
  void ForEachMatch(const SearchTerm& term, const WordTable::Visitor& visit);

 private:
  explicit IndexPart(std::string path);

  std::string path_;
  Connection connection_;
  std::unique_ptr<WordTable> words_;
  std::vector<Entry> entries_;
};

}  // namespace datanotes
