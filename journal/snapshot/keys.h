#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "journal/snapshot/note_ref.h"

// Every way to find a note without a scan is a key: a hash that the note is filed under. Keys may
// collide, so whoever looks one up tests what it finds.
namespace datanotes {

using LookupKey = uint32_t;

LookupKey IdentityKey(NoteId note);
LookupKey OriginKey(uint64_t origin);
LookupKey PathKey(std::string_view path);
LookupKey NameKey(std::string_view name);
LookupKey LinkKey(std::string_view name);
LookupKey ValueKey(TableId table, size_t column, const Cell& value);
// Nullopt if one of the row's values is NULL.
std::optional<LookupKey> CompositeKey(TableId table, const TableKey& key, const Row& row);

// Whether a column's values are keys.
bool IsKeyed(const Column& column);
// Whether the two are the same once trimmed and folded.
bool SameKeyedValue(const Cell& a, const Cell& b);

// The keys of a note but its identity, each once. `table` is its table, if any.
enum class OfPath : bool { kLeaveOut, kToo };
std::vector<LookupKey> KeysOf(const Record& record, const Table* table,
                              OfPath of_path = OfPath::kToo);

}  // namespace datanotes
