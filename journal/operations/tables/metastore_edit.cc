#include "journal/operations/tables/metastore_edit.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "journal/operations/tables/metastore_checks.h"
#include "journal/rules/findings.h"
#include "vault/note/ids.h"
#include "vault/schema/reading.h"
#include "vault/yaml/node.h"
#include "vault/yaml/reader.h"

namespace datanotes {
namespace {

std::vector<std::string> NameParts(std::string_view name) {
  std::vector<std::string> parts(1);
  for (const char c : name) {
    if (c == '.') {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

const yaml::Node* NodeAt(const yaml::Node& root, const yaml::Path& path) {
  const yaml::Node* node = &root;
  for (const std::string& key : path) {
    if (node != nullptr) node = node->Find(key);
  }
  return node;
}

bool IsOrLiesIn(std::string_view folder, std::string_view outer) {
  return IsUnder(Fold(folder) + "/", Fold(outer));
}

template <typename Work>
auto AboutProposal(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    Fail(error.code(), "{}", WithoutPlace(error.what()));
  }
}

}  // namespace

QualifiedName QualifiedName::Of(std::string_view full_name) {
  const std::vector<std::string> parts = NameParts(full_name);
  return {parts.at(0), parts.at(1), parts.at(2)};
}

std::string QualifiedName::Full() const { return fmt::format("{}.{}.{}", catalog, schema, table); }

yaml::Path QualifiedName::Location() const {
  return {"catalogs", catalog, "schemas", schema, "tables", table};
}

yaml::Path PathIn(const Table& table, const yaml::Path& inside) {
  yaml::Path path = table.location;
  path.insert(path.end(), inside.begin(), inside.end());
  return path;
}

std::string UsableIdentifier(std::string_view name) {
  std::string usable = Fold(name);
  std::ranges::replace_if(
      usable,
      [](char c) {
        return !IsSchemaName(std::string{'a', c});
      },
      '_');
  return IsSchemaName(usable) ? usable : "my_" + usable;
}

void RequireIdentifier(std::string_view what, std::string_view name) {
  constexpr size_t kLongest = 128;  // It may become the name of a folder.
  if (name.size() > kLongest) {
    Fail(Code::kInvalid, "the name of a {} may have at most {} characters", what, kLongest);
  }
  if (IsSchemaName(name)) return;
  Fail(Code::kInvalid,
       "'{}' cannot name a {}; start with a lower-case letter and go on with those, digits and "
       "'_', as in '{}'",
       name, what, UsableIdentifier(name));
}

QualifiedName QualifyName(const Schema& schema, std::string_view name,
                          const QualifiedName* beside) {
  const std::vector<std::string> parts = NameParts(name);
  if (parts.size() > 3) {
    Fail(Code::kInvalid, "'{}' has too many parts; write catalog.schema.table", name);
  }
  QualifiedName made = beside != nullptr ? *beside
                                         : QualifiedName{schema.config.default_catalog,
                                                         schema.config.default_schema, ""};
  made.table = parts.back();
  if (parts.size() > 1) made.schema = parts[parts.size() - 2];
  if (parts.size() > 2) made.catalog = parts.front();
  RequireIdentifier("table", made.table);
  RequireIdentifier("schema", made.schema);
  RequireIdentifier("catalog", made.catalog);
  return made;
}

QualifiedName NewTableName(const Schema& schema, std::string_view name, const Table* beside) {
  const QualifiedName near =
      beside != nullptr ? QualifiedName::Of(beside->full_name) : QualifiedName();
  QualifiedName made = QualifyName(schema, name, beside != nullptr ? &near : nullptr);
  const std::string full_name = made.Full();
  const auto has_it = [&](const auto& other) { return other.full_name == full_name; };
  if (std::ranges::any_of(schema.tables, has_it)) {
    Fail(Code::kConstraint, "the table {} already exists; choose another name", full_name);
  }
  if (std::ranges::any_of(schema.views, has_it)) {
    Fail(Code::kConstraint, "a view named {} already exists; choose another name", full_name);
  }
  return made;
}

std::string EditableMetastore(const Schema& schema) {
  if (!schema.path.empty()) return schema.text;
  return fmt::format(
      "# The tables of this vault and their rules. You may edit this file by hand.\n"
      "id: {}\n"
      "config:\n"
      "  history: true\n",
      NewUuid());
}

Json MetastoreJson(std::string_view metastore) {
  const yaml::Node root = yaml::ParseDocument(metastore, "the metastore");
  return root.IsNull() ? Json::object() : yaml::ToJson(root);
}

const Json& EntryAt(const Json& metastore, const yaml::Path& path) {
  const Json* entry = &metastore;
  for (const std::string& key : path) entry = &entry->at(key);
  return *entry;
}

std::shared_ptr<const Schema> ParseProposal(const Schema& present, std::string text) {
  return AboutProposal([&] { return ParseSchema(present.path, std::move(text)); });
}

void ProposeMetastore(Edits& edits, std::string text, const TableIds& identities) {
  const Snapshot before = edits.now();
  AboutProposal([&] { edits.SetMetastore(std::move(text), identities); });
  RequireNoNewFault(before, edits.now());
}

const Table& AddTable(Edits& edits, const QualifiedName& name, const Json& entry) {
  ProposeMetastore(edits,
                   yaml::Set(EditableMetastore(edits.now().schema()), name.Location(), entry));
  const Table& table = edits.now().schema().GetTable(name.Full());
  RequireOwnFolder(edits.now().schema(), table);
  AcceptNewRows(edits, table);
  return table;
}

std::string WithoutTable(std::string_view metastore, const yaml::Path& location) {
  const yaml::Node root = yaml::ParseDocument(metastore, "the metastore");
  yaml::Path removed = location;
  while (removed.size() > 1) {
    const yaml::Path above(removed.begin(), removed.end() - 1);
    const yaml::Node* holder = NodeAt(root, above);
    const bool alone = holder != nullptr && holder->children.size() == 2 &&
                       holder->Find(removed.back()) != nullptr;
    if (!alone) break;
    removed = above;
  }
  return yaml::Remove(metastore, removed);
}

std::string WithTableDropped(const Schema& schema, const Table& table) {
  std::string text = WithoutTable(schema.text, table.location);
  if (MayBeDroppedArchive(schema, table.archive)) return text;
  Json archives = MetastoreJson(text).value("dropped_archives", Json());
  if (archives.is_string()) archives = Json::array({archives});
  archives.push_back(table.archive);
  return yaml::Set(text, {"dropped_archives"}, archives);
}

void RequireOwnFolder(const Schema& schema, const Table& table) {
  if (table.selects() || table.folder.empty()) return;
  if (IsOrLiesIn(FolderOf(schema.path), table.folder)) {
    Fail(Code::kInvalid, "the folder '{}' holds the database itself; choose another for {}",
         table.folder, table.full_name);
  }
  for (const Table& other : schema.tables) {
    if (&other == &table) continue;
    const auto holds_it = [&](const std::string& outer) { return IsOrLiesIn(table.folder, outer); };
    const bool excluded =
        !SameName(table.folder, other.folder) && std::ranges::any_of(other.exclude, holds_it);
    const bool gives_way = excluded || other.selects() || other.folder.empty();
    if (holds_it(other.archive) || (holds_it(other.folder) && !gives_way)) {
      Fail(Code::kConstraint,
           "the folder '{}' belongs to the table {}; choose another, or put it in that table's "
           "`exclude` with alter_table",
           table.folder, other.full_name);
    }
  }
}

void AcceptNewRows(Edits& edits, const Table& table) {
  const TableId id = edits.now().catalog().IdOf(table);
  for (const NoteRef& row : edits.now().Rows(id)) {
    const std::optional<NoteRef> before = edits.before().Find(row.id());
    if (before && before->table() != id) edits.check_scope().as_is.push_back(row.id());
  }
  for (const NoteId note : edits.changed()) {
    const std::optional<NoteRef> row = edits.now().Find(note);
    if (!row) continue;
    // A `table:` key of the owner's becomes a problem with the vault's first table.
    const bool stray_key =
        edits.before().schema().tables.empty() && row->table() == kNoTable && !row->claim().empty();
    if (stray_key || IsContested(*row)) edits.check_scope().as_is.push_back(note);
  }
}

}  // namespace datanotes
