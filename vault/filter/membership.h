#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/problem.h"
#include "vault/filter/selector.h"
#include "vault/schema/schema.h"

namespace datanotes {

// The code of the problem of a note that two tables match.
inline constexpr std::string_view kTwoTables = "two_tables";

// Which table of a schema a note is a row of, by its path and its text. Immutable, and borrows the
// schema.
class Membership {
 public:
  // Throws "<path>:<line>: <reason>" if a table's `tag` or `where` is malformed.
  explicit Membership(const Schema& schema);

  struct Answer {
    const Table* table = nullptr;
    std::optional<Problem> problem;  // If another table matches it too.
  };
  // `claim` is the note's `table:` key, which settles the matter. The text is read only where a
  // table with a `tag` or `where` may have the note.
  Answer Of(std::string_view path, std::string_view claim, std::string_view text) const;

  // The tables that match the note, whatever its `table:` key says. The first would have it.
  std::vector<const Table*> Matching(std::string_view path, std::string_view text) const;

 private:
  const Schema& schema_;
  std::vector<Selector> selectors_;  // By table; none if no table selects.
};

}  // namespace datanotes
