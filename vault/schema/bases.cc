#include "vault/schema/bases.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "base/limits.h"
#include "base/text.h"

namespace datanotes {
namespace {

// Gathers columns from a base's ancestors down to the table.
class ColumnList {
 public:
  void Add(const Setting& owner, std::string_view base) {
    const std::optional<Setting> list = owner.Find("columns");
    if (!list) return;
    const std::vector<Setting> entries = list->Items();
    const size_t inherited = columns_.size();
    columns_.reserve(inherited + entries.size());
    std::unordered_set<size_t> overridden;
    for (const Setting& entry : entries) {
      const std::string name = ReadColumnName(entry);
      const auto [place, is_new] = by_name_.emplace(Fold(name), columns_.size());
      if (is_new) {
        columns_.push_back({ReadColumn(entry), entry});
        columns_.back().column.base = base;
      } else if (place->second < inherited && overridden.insert(place->second).second) {
        OverrideColumn(entry, columns_[place->second].column);
      } else {
        entry.Reject("'{}' has a duplicate column '{}' (names ignore case); rename one",
                     owner.name(), name);
      }
    }
  }

  std::vector<DeclaredColumn> Take() { return std::move(columns_); }

 private:
  std::vector<DeclaredColumn> columns_;
  std::unordered_map<std::string, size_t> by_name_;
};

}  // namespace

Bases::Bases(const Setting& metastore, Schema& schema) {
  const std::vector<Setting> bases = metastore.Named("bases");
  for (const Setting& base : bases) entries_.emplace(base.name(), base);
  for (const Setting& base : bases) {
    base.RejectRetiredKeys();
    std::vector<std::string>& names = schema.bases[std::string(base.name())];
    for (const DeclaredColumn& each : Inherit(base, base.name()).columns) {
      names.push_back(each.column.name);
    }
  }
}

void Bases::Ancestors(const Setting& heir, std::vector<std::string_view>& chain,
                      std::set<std::string_view>& seen, std::vector<Setting>& ancestors) const {
  const std::optional<Setting> parents = heir.Find("bases");
  if (!parents) return;
  if (std::ssize(chain) > kMaxNesting) {
    parents->Reject("bases are nested deeper than {} levels; flatten them", kMaxNesting);
  }
  for (const Setting& parent : parents->Items()) {
    const auto found = entries_.find(parent.Text());
    if (found == entries_.end()) {
      parent.Reject("unknown base '{}'; define it under the top-level 'bases'", parent.Text());
    }
    const std::string_view name = found->first;
    if (std::find(chain.begin(), chain.end(), name) != chain.end()) {
      parent.Reject("the bases form a cycle ({} > {}); break it", fmt::join(chain, " > "), name);
    }
    if (!seen.insert(name).second) continue;
    chain.push_back(name);
    Ancestors(found->second, chain, seen, ancestors);
    chain.pop_back();
    ancestors.push_back(found->second);
  }
}

Bases::Inheritance Bases::Inherit(const Setting& heir, std::string_view base) const {
  std::vector<std::string_view> chain;
  if (!base.empty()) chain.push_back(base);
  std::set<std::string_view> seen;
  std::vector<Setting> ancestors;
  Ancestors(heir, chain, seen, ancestors);
  ColumnList list;
  for (const Setting& ancestor : ancestors) list.Add(ancestor, ancestor.name());
  list.Add(heir, base);
  return {.bases = {seen.begin(), seen.end()}, .columns = list.Take()};
}

}  // namespace datanotes
