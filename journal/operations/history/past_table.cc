#include "journal/operations/history/past_table.h"

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "journal/history/past_catalog.h"
#include "journal/operations/tables/metastore_edit.h"
#include "journal/operations/tables/renaming.h"

namespace datanotes {
namespace {

// The column may have been added later or dropped since, and its name may be another's. Bases
// stay as they are today.
std::shared_ptr<const Schema> WithRenameIfAny(std::shared_ptr<const Schema> schema,
                                              const std::string& table_name,
                                              const std::string& from, const std::string& to) {
  const Table* table = schema->FindTable(table_name);
  const auto column = table != nullptr ? table->FindColumn(from) : std::nullopt;
  if (!column || !table->columns[*column].base.empty() ||
      table->FindColumn(to).value_or(*column) != *column)
    return schema;
  return ParseSchema(schema->path, WithColumnRenamed(*schema, *table, *column, to));
}

}  // namespace

PastTable::PastTable(const Snapshot& snapshot, const Version& version)
    : catalog_(PastCatalog(snapshot, version.commit)),
      schema_(catalog_->shared_schema()),
      then_(catalog_->Find(version.table)) {
  const std::string name = snapshot.catalog().NameOf(version.table);
  if (then_ == nullptr) {
    Fail(Code::kInvalid,
         "{} was dropped at version {}; choose another version from describe_history('{}')", name,
         version.number, name);
  }
  FollowColumnRenames(snapshot.catalog(), version);
  FollowTableRenames(snapshot.catalog());
  today_ = &schema_->GetTable(name);
}

void PastTable::FollowColumnRenames(const Catalog& now, const Version& version) {
  std::set<std::string> inherited;  // Folded, under their names so far.
  for (const Column& column : then_->columns) {
    if (!column.base.empty()) inherited.insert(Fold(column.name));
  }
  for (const ColumnRename& rename : now.RenamesBetween(version.commit)) {
    if (rename.table == version.table && inherited.erase(Fold(rename.from)) != 0) {
      inherited.insert(Fold(rename.to));
      base_renames_.emplace_back(rename.from, rename.to);
    } else if (rename.table == version.table) {
      later_renames_.insert(later_renames_.begin(), rename);
    } else if (const Table* owner = catalog_->Find(rename.table)) {
      schema_ = WithRenameIfAny(schema_, owner->full_name, rename.from, rename.to);
    }
  }
}

// By way of spare names, since one table may have taken another's.
void PastTable::FollowTableRenames(const Catalog& now) {
  const auto rename = [&](const std::string& from, const std::string& to) {
    schema_ = ParseSchema(
        schema_->path, WithTableRenamed(*schema_, schema_->GetTable(from), QualifiedName::Of(to)));
  };
  std::vector<std::pair<std::string, std::string>> pending;
  for (const Table& table : catalog_->schema().tables) {
    const std::string name = now.NameOf(catalog_->IdOf(table));
    if (name == table.full_name) continue;
    QualifiedName spare = QualifiedName::Of(table.full_name);
    spare.table = fmt::format("renamed_table_{}", catalog_->IdOf(table));
    rename(table.full_name, spare.Full());
    if (!name.empty()) pending.emplace_back(spare.Full(), name);
  }
  for (const auto& [spare, name] : pending) rename(spare, name);
}

std::string PastTable::WithoutLaterRenames(const Snapshot& snapshot) const {
  std::shared_ptr<const Schema> schema = snapshot.catalog().shared_schema();
  for (const ColumnRename& rename : later_renames_) {
    schema = WithRenameIfAny(schema, today_->full_name, rename.to, rename.from);
  }
  return schema->text;
}

}  // namespace datanotes
