#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vault/schema/row.h"
#include "vault/schema/schema.h"

namespace datanotes {

// What a filter needs to know beyond one row's cells.
class Neighbours {
 public:
  virtual ~Neighbours() = default;
  // The row of `column.ref` that `link`, written in the note at `from`, names. Null if it dangles.
  virtual std::unique_ptr<Row> Follow(std::string_view from, const Column& column,
                                      std::string_view link) const = 0;
  // The row of `table` with this link, path, file name, or `name` or `title` value. Null if none.
  virtual std::unique_ptr<Row> FindRow(const Table& table, std::string_view name) const = 0;
  virtual int64_t BacklinkCount(std::string_view path) const = 0;
  // Milliseconds since 1970.
  virtual int64_t Modified(std::string_view path) const = 0;
};

// One link column that a filter follows.
struct Hop {
  const Table* table = nullptr;
  size_t column = 0;
};

// What can be read of any row beside its columns.
enum class Extra : uint8_t {
  kPath,
  kTable,
  kFileName,
  kFileLink,
  kFileModified,
  kFileBacklinkCount,
};

// What a key such as "rating", "file_name" or "parent.parent.kind" reads. It borrows from a schema.
struct FilterKey {
  std::vector<Hop> hops;         // The links that lead to `table`.
  const Table* table = nullptr;  // The one that has the column.
  std::optional<size_t> column;
  Extra extra = Extra::kPath;  // Unless there is a column.
  // Why it reads nothing. `hops` then holds as much of the way as was understood.
  std::string fault;
  std::string last;  // What follows the hops, as it was written.

  // The column, or one that describes the extra.
  const Column& described() const;
};

// A column's name wins over its aliases, which count only if `aliases` is set, and over the extras.
FilterKey ResolveKey(const Table& table, std::string_view text, bool aliases);

// The value of the key's column or extra in a row of `key.table`. It may borrow from `scratch`.
Cell ReadKey(const FilterKey& key, const Row& row, const Neighbours& neighbours,
             std::string& scratch);

// The rows that `hops`, of which there is at least one, lead to from a row.
struct Linked {
  std::vector<std::unique_ptr<Row>> rows;  // Each once.
  bool complete = true;                    // No link on the way was empty or dangling.
};

Linked FollowHops(std::span<const Hop> hops, const Row& row, const Neighbours& neighbours);

}  // namespace datanotes
