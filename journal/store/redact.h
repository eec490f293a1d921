#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "base/json.h"
#include "journal/store/records.h"
#include "journal/store/store.h"

namespace datanotes {

// Removes what the rest of the log says of notes that are being erased. Make it while their states
// are there, and use it once they are gone, all inside one Store::Write.
class Redactor {
 public:
  Redactor(Store& store, std::span<const State> states);

  // The commits that `touched` the notes lose their statements, and any summary that is not in our
  // own words. So does any other that quotes the notes, unless its own notes or its
  // metastore hold the same.
  void RedactCommits(const std::set<CommitId>& touched) const;
  // Their own events become kErased, and the others lose the violations that name them.
  void RedactEvents() const;

 private:
  using Texts = std::set<std::string, std::less<>>;

  void Learn(const Json& value);
  bool Quotes(const Commit& commit, std::string_view text) const;
  bool Names(std::string_view summary) const;
  bool HasPath(const Json& json) const;
  bool RedactOthers(Json& event) const;
  bool IsInOurWords(const Commit& commit, std::string_view summary) const;

  Store& store_;
  Texts paths_;
  Texts names_;        // Folded.
  Texts quotes_;       // Their paths, names, values and lines, as a statement would have them.
  std::string lines_;  // All of those but the paths, in which to look for a part.
  Texts numbers_;      // The values that a statement would not quote.
  Texts tables_;       // Every full name that a table has had.
};

}  // namespace datanotes
