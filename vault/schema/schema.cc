#include "vault/schema/schema.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace datanotes {
namespace {

constexpr size_t kNamesInError = 30;

std::string ListNames(const std::vector<std::string_view>& names) {
  const auto shown = static_cast<std::ptrdiff_t>(std::min(names.size(), kNamesInError));
  return fmt::format("{}{}", fmt::join(names.begin(), names.begin() + shown, ", "),
                     names.size() > kNamesInError ? ", …" : "");
}

template <typename T>
const T* LookUp(const std::unordered_map<std::string, const T*>& index, std::string_view name) {
  const auto found = index.find(Fold(name));
  return found == index.end() ? nullptr : found->second;
}

template <typename T>
const T* LookUpFrom(const std::unordered_map<std::string, const T*>& index, std::string_view owner,
                    std::string_view name) {
  name = Trim(name);
  const size_t end = name.find('.') == std::string_view::npos ? owner.rfind('.') : owner.find('.');
  const T* near = LookUp(index, fmt::format("{}.{}", owner.substr(0, end), name));
  return near != nullptr ? near : LookUp(index, name);
}

}  // namespace

const Column& Table::ColumnOfCell(size_t cell) const {
  static const Column undeclared_id{.identity = Identity::kUuid};
  return cell < columns.size() ? columns[cell] : undeclared_id;
}

bool IsSchemaName(std::string_view name) {
  return !name.empty() && name[0] >= 'a' && name[0] <= 'z' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

std::optional<size_t> Table::FindColumn(std::string_view column) const {
  const auto found = column_by_name.find(Fold(column));
  if (found == column_by_name.end()) return std::nullopt;
  return found->second;
}

size_t Table::GetColumn(std::string_view column) const {
  if (const std::optional<size_t> found = FindColumn(column)) return *found;
  std::vector<std::string_view> names;
  names.reserve(columns.size());
  for (const Column& each : columns) names.emplace_back(each.name);
  Fail(Code::kInvalid, "unknown column '{}' in table '{}'; its columns are: {}", column, sql_name,
       ListNames(names));
}

const TableKey* Table::PrimaryKey() const {
  const auto found = std::ranges::find(keys, kPrimaryKey, &TableKey::name);
  return found != keys.end() ? &*found : nullptr;
}

std::vector<std::string> Table::NamesOf(const TableKey& key) const {
  std::vector<std::string> names;
  names.reserve(key.columns.size());
  for (const size_t column : key.columns) names.push_back(columns[column].name);
  return names;
}

const Table* Schema::FindTable(std::string_view table) const {
  return LookUp(table_by_name, Trim(table));
}

const Table& Schema::GetTable(std::string_view table) const {
  if (const Table* found = FindTable(table)) return *found;
  const std::string name = Fold(Trim(table));
  const bool ambiguous = table_by_name.contains(name);
  std::vector<std::string_view> names;
  for (const Table& each : tables) {
    if (!ambiguous) {
      names.emplace_back(each.sql_name);
    } else if (each.full_name.ends_with("." + name)) {
      names.emplace_back(each.full_name);
    }
  }
  if (ambiguous) {
    Fail(Code::kInvalid, "the table name '{}' is ambiguous; use one of: {}", table,
         ListNames(names));
  }
  if (view_by_name.contains(name)) {
    Fail(Code::kInvalid, "'{}' is a view, not a table; name the table that it reads", table);
  }
  if (names.empty()) {
    Fail(Code::kInvalid, "unknown table '{}'; the vault has none yet, see create_table", table);
  }
  Fail(Code::kInvalid, "unknown table '{}'; the tables are: {}", table, ListNames(names));
}

const Table* Schema::FindTableFrom(std::string_view owner, std::string_view table) const {
  return LookUpFrom(table_by_name, owner, table);
}

const StoredView* Schema::FindViewFrom(std::string_view owner, std::string_view view) const {
  return LookUpFrom(view_by_name, owner, view);
}

}  // namespace datanotes
