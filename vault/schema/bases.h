#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "vault/schema/column_entry.h"
#include "vault/schema/setting.h"

namespace datanotes {

// The metastore's bases: sets of columns that tables and other bases inherit.
class Bases {
 public:
  // Rejects a broken base, whether or not a table uses it, and lists the rest in `schema`.
  Bases(const Setting& metastore, Schema& schema);

  // What a table or a base ends up with.
  struct Inheritance {
    std::vector<std::string> bases;
    std::vector<DeclaredColumn> columns;  // Inherited ones, parents first, then its own.
  };

  // `base` is the name of the heir, if it is a base itself.
  Inheritance Inherit(const Setting& heir, std::string_view base = "") const;

 private:
  // Appends each base above `heir` that is not `seen`, parents first. `chain` leads to `heir`.
  void Ancestors(const Setting& heir, std::vector<std::string_view>& chain,
                 std::set<std::string_view>& seen, std::vector<Setting>& ancestors) const;

  std::map<std::string_view, Setting> entries_;
};

}  // namespace datanotes
