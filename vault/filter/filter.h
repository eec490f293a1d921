#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "vault/filter/key.h"
#include "vault/schema/row.h"
#include "vault/schema/schema.h"

namespace datanotes {

// The filter language, compiled against one table. CHECKs, `ref_where`, views and feed filters all
// run on it. Immutable and cheap to copy; it borrows from the table's schema.
class Filter {
 public:
  enum class Use : uint8_t {
    kCheck,  // A top-level condition on an empty value passes; every linked row must match.
    kRule,   // As kCheck, but nothing passes for being empty.
    kQuery,  // Any linked row may match; `within`, aliases and {today} and its kin are allowed.
  };

  // Throws, naming the unknown column or operator, the bad operand, or the limit that was passed.
  // {today} and {now} are read here, once.
  Filter(const Schema& schema, const Table& table, const Json& filter, Use use);

  bool Matches(const Row& row, const Neighbours& neighbours) const;

  // Each chain of links that the filter follows from its table, prefixes included.
  const std::vector<std::vector<Hop>>& chains() const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

// Whether `filter`, which is about `table`, reads this column of `owner`, through links too.
bool FilterReads(const Table& table, const Json& filter, const Table& owner, size_t column);

// `filter` with that column under a new name.
Json RenameInFilter(const Table& table, const Json& filter, const Table& owner, size_t column,
                    std::string_view name);

}  // namespace datanotes
