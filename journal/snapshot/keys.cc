#include "journal/snapshot/keys.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "vault/note/link_names.h"

namespace datanotes {
namespace {

enum Family : uint64_t { kIdentityKeys, kPathKeys, kNameKeys, kLinkKeys, kValueKeys };

LookupKey FoldedKey(std::string_view text, uint64_t family) {
  return static_cast<LookupKey>(FoldedDigest(text, family));
}

}  // namespace

LookupKey IdentityKey(NoteId note) {
  return static_cast<LookupKey>(
      Digest({reinterpret_cast<const char*>(&note), sizeof note}, kIdentityKeys));
}

LookupKey OriginKey(uint64_t origin) { return static_cast<LookupKey>(origin); }

LookupKey PathKey(std::string_view path) { return FoldedKey(path, kPathKeys); }

LookupKey NameKey(std::string_view name) {
  return static_cast<LookupKey>(LookupDigest(name, kNameKeys));
}

LookupKey LinkKey(std::string_view name) {
  return static_cast<LookupKey>(LookupDigest(name, kLinkKeys));
}

LookupKey ValueKey(TableId table, size_t column, const Cell& value) {
  const uint64_t family = (uint64_t{table} << 32U) + kValueKeys + column;
  const auto* text = std::get_if<std::string_view>(&value);
  return text != nullptr ? FoldedKey(Trim(*text), family) : FoldedKey(ToText(value), family);
}

std::optional<LookupKey> CompositeKey(TableId table, const TableKey& key, const Row& row) {
  uint64_t digest = 0;
  for (const size_t column : key.columns) {
    if (IsNull(row.cell(column))) return std::nullopt;
    const LookupKey part = ValueKey(table, column, row.cell(column));
    digest = Digest({reinterpret_cast<const char*>(&part), sizeof part}, digest);
  }
  return static_cast<LookupKey>(digest);
}

bool IsKeyed(const Column& column) {
  return column.unique || column.identity == Identity::kUuid || column.vocabulary != nullptr ||
         SameName(column.name, "name") || SameName(column.name, "title");
}

bool SameKeyedValue(const Cell& a, const Cell& b) {
  return a == b || SameName(Trim(ToText(a)), Trim(ToText(b)));
}

std::vector<LookupKey> KeysOf(const Record& record, const Table* table, OfPath of_path) {
  std::vector<LookupKey> keys;
  keys.reserve(8);
  if (of_path == OfPath::kToo) keys = {PathKey(record.path), NameKey(NoteNameOf(record.path))};
  for (const Link& link : DecodeLinks(record.links)) {
    keys.push_back(LinkKey(NoteNameOf(link.target.empty() ? record.path : Trim(link.target))));
  }
  if (record.origin != 0) keys.push_back(OriginKey(record.origin));
  record.cells.ForEachValue([&](size_t i, const Cell& cell) {
    if (table == nullptr || !IsKeyed(table->ColumnOfCell(i))) return;
    const ValueType& type = table->ColumnOfCell(i).type;
    if (type.type != Type::kList) return keys.push_back(ValueKey(record.table, i, cell));
    for (const Value& item : ItemsOf(type, cell)) {
      keys.push_back(ValueKey(record.table, i, Borrow(item)));
    }
  });
  for (size_t i = 0; table != nullptr && i < table->keys.size(); ++i) {
    if (!table->keys[i].is_composite()) continue;
    const RecordRow row(record);
    if (const auto key = CompositeKey(record.table, table->keys[i], row)) keys.push_back(*key);
  }
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

}  // namespace datanotes
