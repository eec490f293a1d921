#include "journal/operations/tables/renaming.h"

#include <optional>
#include <set>
#include <vector>

#include "base/error.h"
#include "base/progress.h"
#include "journal/operations/tables/definition/column_definition.h"
#include "journal/operations/tables/mentions.h"

namespace datanotes {
namespace {

// A base's column that reads a column of each heir cannot follow only one of them.
void RequireUnsharedMentions(const Schema& schema, const Table& table,
                             const std::vector<Mention>& mentions) {
  for (const Mention& mention : mentions) {
    if (mention.table != &table || mention.path.front() != "bases") continue;
    for (const Table& heir : schema.tables) {
      const std::optional<size_t> same = heir.FindColumn(mention.column->name);
      if (&heir == &table || !same || heir.columns[*same].base != mention.column->base) continue;
      Fail(Code::kConstraint,
           "{} names the column and comes from the base '{}', which {} has too; rename it in both "
           "tables and the base by hand",
           mention.what, mention.column->base, heir.full_name);
    }
  }
}

// Renames each key at or below `path` that differs between the two values, so that it keeps its
// place and its comments.
void RenameKeysInPlace(std::string& metastore, yaml::Path path, const Json& written,
                       const Json& renamed) {
  if (!written.is_structured() || written.size() != renamed.size()) return;
  path.emplace_back();
  auto wanted = renamed.begin();
  for (const auto& [key, value] : written.items()) {
    path.back() = key;
    if (written.is_object() && wanted.key() != key) {
      metastore = yaml::RenameKey(metastore, path, wanted.key());
      path.back() = wanted.key();
    }
    RenameKeysInPlace(metastore, path, value, *wanted++);
  }
}

std::string WithMentionsRenamed(std::string metastore, const std::vector<Mention>& mentions) {
  std::set<yaml::Path> done;  // Many tables may share one in a base.
  for (const Mention& mention : mentions) {
    CheckInterrupt();
    if (!done.insert(mention.path).second) continue;
    RenameKeysInPlace(metastore, mention.path, mention.written, mention.renamed);
    metastore = yaml::Set(metastore, mention.path, mention.renamed);
  }
  return metastore;
}

}  // namespace

std::string WithColumnRenamed(const Schema& schema, const Table& table, size_t column,
                              const std::string& name) {
  const std::vector<Mention> mentions = ColumnMentions(schema, table, column, name);
  RequireUnsharedMentions(schema, table, mentions);
  yaml::Path declared = DeclarationOf(table, table.columns[column]);
  declared.emplace_back("name");
  return yaml::Set(WithMentionsRenamed(schema.text, mentions), declared, name);
}

std::string WithTableRenamed(const Schema& schema, const Table& table, const QualifiedName& name) {
  const std::string text =
      WithMentionsRenamed(schema.text, TableMentions(schema, table, name.Full()));
  const QualifiedName old = QualifiedName::Of(table.full_name);
  if (name.catalog == old.catalog && name.schema == old.schema) {
    return yaml::RenameKey(text, table.location, name.table);
  }
  return WithoutTable(yaml::Copy(text, name.Location(), text, table.location), table.location);
}

}  // namespace datanotes
