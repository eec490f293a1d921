#include "journal/snapshot/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "journal/store/log.h"
#include "journal/store/texts/texts.h"

namespace datanotes {

Catalog::Catalog(std::shared_ptr<const Schema> schema, TableIds names,
                 std::vector<ColumnRename> renames)
    : schema_(std::move(schema)),
      membership_(*schema_),
      names_(std::move(names)),
      renames_(std::move(renames)) {
  for (const Table& table : schema_->tables) {
    ids_.push_back(names_.at(table.full_name));
    tables_[ids_.back()] = &table;
  }
}

std::shared_ptr<const Catalog> Catalog::Load(Store& store, CommitId commit,
                                             std::shared_ptr<const Schema> parsed) {
  MetastoreState metastore;
  std::string text;
  std::vector<TableName> history;
  std::vector<ColumnRename> renames;
  store.Read([&] {
    metastore = MetastoreAt(store, commit);
    text = ReadText(store, metastore.text);
    history = TableNamesAt(store, commit);
    renames = ColumnRenamesAt(store, commit);
  });
  // Each table answers to its last name alone, and each name to the last table that had it.
  std::unordered_map<TableId, const TableName*> last;
  for (const TableName& entry : history) last[entry.table] = &entry;
  TableIds names;
  for (const TableName& entry : history) {
    if (last[entry.table] != &entry) continue;
    if (entry.until == 0 || !names.contains(entry.name)) names[entry.name] = entry.table;
  }
  if (!parsed || parsed->path != metastore.path || parsed->text != text) {
    parsed = ParseSchema(std::move(metastore.path), std::move(text));
  }
  return std::make_shared<const Catalog>(std::move(parsed), std::move(names), std::move(renames));
}

std::shared_ptr<const Catalog> Catalog::Next(std::shared_ptr<const Schema> schema,
                                             const TableIds& identities,
                                             const std::function<TableId()>& new_identity) const {
  TableIds names = names_;
  for (const auto& [name, id] : identities) {
    std::erase_if(names, [moved = id](const auto& entry) { return entry.second == moved; });
    names[name] = id;
  }
  for (const Table& table : schema->tables) {
    if (!names.contains(table.full_name)) names[table.full_name] = new_identity();
  }
  return std::make_shared<const Catalog>(std::move(schema), std::move(names), renames_);
}

const Table* Catalog::Find(TableId table) const {
  const auto found = tables_.find(table);
  return found != tables_.end() ? found->second : nullptr;
}

TableId Catalog::Identify(std::string_view name) const {
  if (const Table* table = schema_->FindTable(name)) return IdOf(*table);
  const Config& config = schema_->config;
  const std::string suffix = fmt::format(".{}", Fold(Trim(name)));
  std::vector<TableId> matches;
  for (const auto& [full_name, id] : names_) {
    if (full_name == config.default_catalog + "." + config.default_schema + suffix) return id;
    if (("." + full_name).ends_with(suffix)) matches.push_back(id);
  }
  return matches.size() == 1 ? matches.front() : IdOf(schema_->GetTable(name));
}

std::string Catalog::NameOf(TableId table) const {
  if (const Table* live = Find(table)) return live->full_name;
  const auto found = std::find_if(names_.begin(), names_.end(),
                                  [&](const auto& entry) { return entry.second == table; });
  return found != names_.end() ? found->first : "";
}

std::shared_ptr<const Catalog> Catalog::WithRenames(std::span<const ColumnRename> more) const {
  std::vector<ColumnRename> renames = renames_;
  renames.insert(renames.end(), more.begin(), more.end());
  return std::make_shared<const Catalog>(schema_, names_, std::move(renames));
}

std::vector<ColumnRename> Catalog::RenamesBetween(CommitId from, CommitId to) const {
  std::vector<ColumnRename> between;
  for (const ColumnRename& rename : renames_) {
    const CommitId commit = rename.commit != 0 ? rename.commit : kNow;
    if (std::min(from, to) < commit && commit <= std::max(from, to)) between.push_back(rename);
  }
  if (to < from) {
    std::ranges::reverse(between);
    for (ColumnRename& rename : between) std::swap(rename.from, rename.to);
  }
  return between;
}

std::span<const ColumnRename> Catalog::RenamesSince(const Catalog& earlier) const {
  return std::span(renames_).subspan(std::min(earlier.renames_.size(), renames_.size()));
}

std::vector<std::string> Catalog::KeysAt(const Table& table, CommitId commit) const {
  const std::vector<ColumnRename> back = RenamesBetween(kNow, commit);
  std::vector<std::string> keys;
  if (std::ranges::count(back, IdOf(table), &ColumnRename::table) == 0) return keys;
  keys.reserve(table.columns.size());
  for (const Column& column : table.columns) {
    keys.push_back(RenamedColumn(back, IdOf(table), column.name));
  }
  return keys;
}

std::string RenamedColumn(std::span<const ColumnRename> renames, TableId table, std::string name) {
  int takers = 0;  // The other columns that have taken the name, and not left it again.
  for (const ColumnRename& rename : renames) {
    if (rename.table != table) continue;
    if (SameName(name, rename.to) && !SameName(name, rename.from)) {
      ++takers;
    } else if (SameName(name, rename.from) && takers == 0) {
      name = rename.to;
    } else if (SameName(name, rename.from) && !SameName(name, rename.to)) {
      --takers;
    }
  }
  return takers == 0 ? name : "";
}

}  // namespace datanotes
