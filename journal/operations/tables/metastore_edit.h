#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/json.h"
#include "journal/draft/edits.h"
#include "vault/schema/schema.h"
#include "vault/yaml/editor.h"

// What every operation that changes the metastore shares. Each edit keeps the comments and layout
// outside the values that change.
namespace datanotes {

// Where a table stands, or will stand, in the metastore.
struct QualifiedName {
  std::string catalog;
  std::string schema;
  std::string table;

  // `full_name` has all three parts.
  static QualifiedName Of(std::string_view full_name);

  std::string Full() const;
  yaml::Path Location() const;
};

// The way to something inside the entry of `table`.
yaml::Path PathIn(const Table& table, const yaml::Path& inside);

// A name like this one that the metastore allows.
std::string UsableIdentifier(std::string_view name);
// Throws, suggesting a name that works, unless `name` may be given to a `what` ("table", "CHECK").
void RequireIdentifier(std::string_view what, std::string_view name);

// The name of one, two or three parts that a user gave to a new table. Missing parts are those of
// `beside`, else the database's defaults. Throws if it is no valid name.
QualifiedName QualifyName(const Schema& schema, std::string_view name,
                          const QualifiedName* beside = nullptr);
// The same, and throws if a table or view has it.
QualifiedName NewTableName(const Schema& schema, std::string_view name,
                           const Table* beside = nullptr);

// The text for an edit to start from: the metastore or, in a vault without one, a first one with an
// `id` and history on.
std::string EditableMetastore(const Schema& schema);

// The metastore as JSON; an empty object if it is blank.
Json MetastoreJson(std::string_view metastore);

// What lies at `path` in it, which must exist.
const Json& EntryAt(const Json& metastore, const yaml::Path& path);

// These take a text made from what a user asked for. A refusal gives no line, since that text is
// never written.
std::shared_ptr<const Schema> ParseProposal(const Schema& present, std::string text);
// As Edits::SetMetastore, and refuses what RequireNoNewFault does.
void ProposeMetastore(Edits& edits, std::string text, const TableIds& identities = {});

// Puts a new table in the metastore, and gives it as it is in edits.now(). Refuses a folder that
// another table has. Notes that thereby become rows are taken as they are.
const Table& AddTable(Edits& edits, const QualifiedName& name, const Json& entry);

// `metastore` without the table at `location`, and without the `tables`, schema and catalog above
// it if nothing else is in them.
std::string WithoutTable(std::string_view metastore, const yaml::Path& location);

// The metastore without `table`. An archive that its name does not give away is noted under
// `dropped_archives`, so that the notes in it stay archived.
std::string WithTableDropped(const Schema& schema, const Table& table);

// Throws if the folder of `table` holds the metastore, or is a part of another table's. One that
// selects its rows, or has the whole vault, shares its folder with any.
void RequireOwnFolder(const Schema& schema, const Table& table);

// Has the notes that this step has made rows of `table`, or matches of two tables, taken as they
// are.
void AcceptNewRows(Edits& edits, const Table& table);

}  // namespace datanotes
