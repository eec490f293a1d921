#include "vault/filter/key.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "vault/note/dates.h"

namespace datanotes {
namespace {

// In the order of Extra. Made at load, so that it outlives the webhooks that are sent at exit.
const std::array<Column, 6> kExtraColumns{{
    {.name = "path"},
    {.name = "table"},
    {.name = "file_name"},
    {.name = "file_link", .type = {.type = Type::kLink}},
    {.name = "file_modified", .type = {.type = Type::kDatetime}},
    {.name = "file_backlink_count", .type = {.type = Type::kInteger}},
}};

std::optional<size_t> FindAliased(const Table& table, std::string_view name, bool aliases) {
  std::optional<size_t> found = table.FindColumn(name);
  if (found || !aliases) return found;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const std::vector<std::string>& names = table.columns[i].aliases;
    const auto same = [&](const std::string& alias) { return SameName(alias, name); };
    if (std::none_of(names.begin(), names.end(), same)) continue;
    if (found) {
      Fail(Code::kInvalid, "'{}' is an alias of both '{}' and '{}'; use one of those names", name,
           table.columns[*found].name, table.columns[i].name);
    }
    found = i;
  }
  return found;
}

// Takes a link column and its dot off the front of `key.last`. A name may hold dots itself.
bool TakeHop(FilterKey& key, bool aliases) {
  const std::string_view text = key.last;
  size_t dot = text.find('.');
  for (int tried = 0; dot != std::string_view::npos && tried < kMaxNesting; ++tried) {
    if (const auto column = FindAliased(*key.table, text.substr(0, dot), aliases)) {
      const Column& link = key.table->columns[*column];
      if (link.ref == nullptr) {
        Fail(Code::kInvalid, "'{}' cannot be followed, as '{}' is not a link column with a 'ref'",
             text, link.name);
      }
      key.hops.push_back({key.table, *column});
      key.table = link.ref;
      key.last.erase(0, dot + 1);
      return true;
    }
    dot = text.find('.', dot + 1);
  }
  return false;
}

void ResolveInto(FilterKey& key, bool aliases) {
  do {
    if (std::ssize(key.hops) > kMaxNesting) {
      Fail(Code::kTooBig, "a link path is deeper than {} levels; shorten it", kMaxNesting);
    }
    key.column = FindAliased(*key.table, key.last, aliases);
    if (key.column) return;
    for (size_t i = 0; i < kExtraColumns.size(); ++i) {
      if (kExtraColumns[i].name == key.last) {
        key.extra = static_cast<Extra>(i);
        return;
      }
    }
  } while (TakeHop(key, aliases));
  key.column = key.table->GetColumn(key.last);  // Throws, listing the columns.
}

void FollowColumn(const Hop& hop, const Row& row, const Neighbours& neighbours,
                  std::unordered_set<std::string_view>& seen, Linked& linked) {
  const Column& column = hop.table->columns[hop.column];
  const std::vector<Value> links = ItemsOf(column.type, row.cell(hop.column));
  if (links.empty()) linked.complete = false;
  for (const Value& link : links) {
    std::unique_ptr<Row> target = neighbours.Follow(row.path(), column, ToText(Borrow(link)));
    if (!target) {
      linked.complete = false;
    } else if (seen.insert(target->path()).second) {
      linked.rows.push_back(std::move(target));
    }
  }
}

}  // namespace

const Column& FilterKey::described() const {
  return column ? table->columns[*column] : kExtraColumns.at(static_cast<size_t>(extra));
}

FilterKey ResolveKey(const Table& table, std::string_view text, bool aliases) {
  FilterKey key{.table = &table, .last = std::string(text)};
  try {
    ResolveInto(key, aliases);
  } catch (const Error& error) {
    key.column.reset();
    key.fault = error.what();
  }
  return key;
}

Cell ReadKey(const FilterKey& key, const Row& row, const Neighbours& neighbours,
             std::string& scratch) {
  if (key.column) return row.cell(*key.column);
  switch (key.extra) {
    case Extra::kPath:
      return row.path();
    case Extra::kTable:
      return std::string_view(key.table->full_name);
    case Extra::kFileBacklinkCount:
      return neighbours.BacklinkCount(row.path());
    case Extra::kFileName:
      scratch = NoteNameOf(row.path());
      break;
    case Extra::kFileLink:
      scratch = fmt::format("[[{}|{}]]", WithoutMd(row.path()), NoteNameOf(row.path()));
      break;
    case Extra::kFileModified:
      scratch = FormatInstant(neighbours.Modified(row.path()));
      break;
  }
  return std::string_view(scratch);
}

// Level by level, so that many ways to one row do not multiply the work.
Linked FollowHops(std::span<const Hop> hops, const Row& row, const Neighbours& neighbours) {
  Linked linked;
  std::unordered_set<std::string_view> seen;
  FollowColumn(hops.front(), row, neighbours, seen, linked);
  for (const Hop& hop : hops.subspan(1)) {
    const std::vector<std::unique_ptr<Row>> sources = std::exchange(linked.rows, {});
    seen.clear();
    for (const auto& source : sources) FollowColumn(hop, *source, neighbours, seen, linked);
  }
  return linked;
}

}  // namespace datanotes
