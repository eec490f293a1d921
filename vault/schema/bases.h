#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "vault/schema/column_entry.h"
#include "vault/schema/setting.h"

namespace datanotes {

// The metastore's bases: sets of columns that tables and other bases inherit.
class Bases {
 public:
  // Rejects a broken base, whether or not a table uses it.
  explicit Bases(const Setting& metastore);

  // The columns of the table with this entry: inherited ones, parents first, then its own.
  std::vector<DeclaredColumn> ColumnsOf(const Setting& table) const;

 private:
  // Appends each base above `heir` that is not `seen`, parents first. `chain` leads to `heir`.
  void Ancestors(const Setting& heir, std::vector<std::string_view>& chain,
                 std::set<std::string_view>& seen, std::vector<Setting>& ancestors) const;
  std::vector<DeclaredColumn> Collect(const Setting& heir, std::string_view base) const;

  std::map<std::string_view, Setting> entries_;
};

}  // namespace datanotes
