// Finds and renames a column in a filter's JSON. A malformed filter is walked as far as it goes.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "vault/filter/filter.h"
#include "vault/filter/key.h"

namespace datanotes {
namespace {

// `filter` with each key that is no `and`, `or` or `not` put through `map`.
Json MapKeys(const Json& filter, const std::function<std::string(const std::string&)>& map) {
  if (!filter.is_structured()) return filter;
  Json mapped(filter.type());
  for (auto entry = filter.begin(); entry != filter.end(); ++entry) {
    if (filter.is_array()) {
      mapped.push_back(MapKeys(*entry, map));
    } else if (entry.key() == "and" || entry.key() == "or" || entry.key() == "not") {
      mapped[entry.key()] = MapKeys(*entry, map);
    } else {
      mapped[map(entry.key())] = *entry;
    }
  }
  return mapped;
}

// `text` with `name` wherever it reads the column; nullopt if it does not read it.
std::optional<std::string> RenamedKey(const Table& table, const std::string& text,
                                      const Table& owner, size_t column, std::string_view name) {
  const FilterKey key = ResolveKey(table, text, true);
  bool reads = false;
  const auto spell = [&](const Table* in, std::optional<size_t> index, std::string_view otherwise) {
    if (in->full_name != owner.full_name || index != column) return otherwise;
    reads = true;
    return name;
  };
  std::string renamed;
  for (const Hop& hop : key.hops) {
    renamed += spell(hop.table, hop.column, hop.table->columns[hop.column].name);
    renamed += '.';
  }
  renamed += spell(key.table, key.column, key.last);
  return reads ? std::optional(renamed) : std::nullopt;
}

}  // namespace

bool FilterReads(const Table& table, const Json& filter, const Table& owner, size_t column) {
  bool reads = false;
  MapKeys(filter, [&](const std::string& key) {
    reads = reads || RenamedKey(table, key, owner, column, "").has_value();
    return key;
  });
  return reads;
}

Json RenameInFilter(const Table& table, const Json& filter, const Table& owner, size_t column,
                    std::string_view name) {
  return MapKeys(filter, [&](const std::string& key) {
    return RenamedKey(table, key, owner, column, name).value_or(key);
  });
}

}  // namespace datanotes
