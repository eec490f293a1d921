#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "journal/draft/edits.h"
#include "journal/items/item_kinds.h"
#include "journal/operations/lists/list_writer.h"
#include "vtab/function/arguments.h"
#include "vtab/host/grant.h"

// The three kinds of SQL function. Each is a declaration and a body that never sees SQLite's
// protocols. A body throws Error, and the adapter puts the function's name before the message.
//
// A function is closed to guests unless its `share` says what opens it. An open table-valued one
// that takes an argument `table` answers them only for a granted table, and must tell nothing of
// any other.
namespace datanotes {

class Session;

// The optional last argument by which a table-valued function is asked for the past. The adapter
// makes it a hidden column under the time guard, and refuses NULL, guests and writes of such rows.
inline constexpr const char* kAsOf = "as_of";

// Who may call a function.
enum class Access : uint8_t {
  kPure,     // Anyone. It depends on its arguments alone.
  kReads,    // Anyone, from a view or trigger too.
  kDirect,   // Any connection, but no stored view or trigger.
  kTrusted,  // Likewise, and no read-only connection.
};

struct ScalarFunction {
  Declaration declaration;
  Access access = Access::kReads;
  Share share = Share::kOwner;
  Value (*call)(Session& session, const Arguments& arguments) = nullptr;
};

// A scalar that runs as one atomic step of the open transaction, or else as its own commit. The
// adapter adds the `dry_run` option, enforces the rules, and makes the answer.
struct WritingFunction {
  Declaration declaration;
  Operation (*call)(Edits& edits, const Arguments& arguments) = nullptr;
  bool bare_answer = false;       // The answer is the Operation's alone, without `ok` and the rest.
  bool secret_statement = false;  // The statement may hold a password, so history omits it.
};

// The rows of one call of a table-valued function, made as they are asked for.
class Rows {
 public:
  virtual ~Rows() = default;
  // Moves to the first row, or the next. False at the end.
  virtual bool Next() = 0;
  // An index into the declared columns.
  virtual Value Get(size_t column) = 0;
  // The same without a copy, if it is a text of the vault's columns that has no NUL; else null.
  virtual const char* LastingText(size_t /*column*/) noexcept { return nullptr; }
  // For a function with `table_columns`: the column of this name, of the table that was asked for.
  virtual Value GetNamed(const std::string& name);
  // For a function with `writes`: what tells its rows apart. Never negative.
  virtual std::optional<int64_t> rowid() { return std::nullopt; }
};

// Rows that are all known at once.
std::unique_ptr<Rows> ListRows(std::vector<std::vector<Value>> rows);

struct FunctionColumn {
  std::string name;
  std::string type;  // TEXT, INTEGER, REAL or "".
  bool hidden = false;
  // A condition `name = value` is passed on as a hint, so that a lookup or a join need not scan.
  // SQLite still tests it, so the function may give more rows.
  bool lookup = false;
  // Likewise where some table's column takes the name. The hint is then a text or an integer.
  bool lookup_if_named = false;
  // Likewise for the bounds of <, <=, > and >=. For integers and instants.
  bool range = false;
  bool descending = false;  // Rows come with its highest value first, so ORDER BY need not sort.
  // Rows come in its order, and bounds on it are passed on as the start that they share. For the
  // key of a `keyed` function, if it never spells a number.
  bool ascending = false;
  // A LIKE is passed on as a part that the text must have, where each row's would be read anyway.
  bool like = false;
  bool instant = false;
  bool tell_use = false;       // That the statement uses it is passed on as a hint.
  Share share = Share::kRows;  // What a guest needs for it, beside what the function needs.
  // It is a row's front matter as JSON, of which a guest sees the declared columns.
  bool front_matter = false;
  Collation collation;
};

// A time, as text that compares and sorts as a datetime column does.
inline FunctionColumn InstantColumn(std::string name) {
  return {.name = std::move(name), .type = "TEXT", .instant = true};
}

// The hints, by column name. Each has its column's type.
using Lookups = std::map<std::string, Value, std::less<>>;

// The hint for `column`, if there is one.
template <typename T>
std::optional<T> HintFor(const Lookups& lookups, std::string_view column) {
  const auto found = lookups.find(column);
  const T* value = found != lookups.end() ? std::get_if<T>(&found->second) : nullptr;
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

// Under these names a `range` column has its hints: no row is wanted below the one, or above the
// other.
inline std::string LeastOf(std::string_view column) { return std::string(column) + " >="; }
inline std::string MostOf(std::string_view column) { return std::string(column) + " <="; }
// Under these an `ascending` and a `like` column have theirs. Both ignore ASCII case.
inline std::string StartOf(std::string_view column) { return std::string(column) + " starts"; }
inline std::string PartOf(std::string_view column) { return std::string(column) + " has"; }
// And under this one a `tell_use` column has a hint if the statement uses it.
inline std::string UseOf(std::string_view column) { return std::string(column) + " used"; }

// How a table-valued function is written to.
struct ListWrites {
  MakeListWriter make = nullptr;
  std::vector<std::string> settable;    // The columns that an UPDATE may change.
  std::vector<std::string> insertable;  // Without any, it takes no INSERT and no DELETE.
};

// Rows that an extractor makes, and that are filtered and sorted as a table's are.
struct ItemList {
  ItemKind kind = ItemKind::kTags;
  // The state to read. If there are `paths`, only the items of those files are wanted.
  Snapshot (*vault)(Session& session, const Arguments& arguments,
                    std::span<const Cell> paths) = nullptr;
  // A kind with the same rows and fewer columns, which is cheaper where those will do.
  std::optional<ItemKind> brief;
};

struct TableFunction {
  Declaration declaration;
  Access access = Access::kReads;
  Share share = Share::kOwner;
  std::vector<FunctionColumn> columns;
  // The columns of every table can be selected by name too.
  bool table_columns = false;
  std::optional<ItemList> items;  // In place of `estimate` and `rows`.
  // About how many rows it has in this vault without any hint, for the planning of joins.
  size_t (*estimate)(const Snapshot& snapshot) = nullptr;
  // Null `rows` are not allowed; the result may keep `session`, but not the other two.
  std::unique_ptr<Rows> (*rows)(Session& session, const Arguments& arguments,
                                const Lookups& lookups) = nullptr;
  std::optional<ListWrites> writes;
  // Its first column is a `lookup` that tells its rows apart, so a join on any text can use that.
  bool keyed = false;
};

// Functions that belong together, as each file of functions/ declares them.
struct Functions {
  std::vector<ScalarFunction> scalars;
  std::vector<WritingFunction> writers;
  std::vector<TableFunction> tables;
};

}  // namespace datanotes
