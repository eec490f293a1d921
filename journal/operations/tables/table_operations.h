#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json.h"
#include "journal/draft/edits.h"
#include "journal/operations/if_exists.h"

// The operations on tables, their columns and rules, and the database's settings. Each changes the
// metastore and the notes together, and Edits::Finish then refuses what breaks a row. A `table` is
// of edits.before().
namespace datanotes {

// Has `make` make a table in place of `old`, whose history, archive and numbering it takes over.
// The old rows are archived, but for those of an adopted table, and those that `make` `adopts`.
Operation ReplaceTable(Edits& edits, const Table& old, bool adopts,
                       const std::function<Operation()>& make);

// `columns` is as ParseColumns takes it, and `options` as WithTableOptions does. The table gets a
// UUID column: `id`, or `uuid` if the user has an `id` of their own.
Operation CreateTable(Edits& edits, std::string_view name, std::string_view columns,
                      const Json& options);

// Makes the notes that AdoptionScope describes a table with the inferred columns, and changes none
// of them. Its rows are known by their file names, and have no UUID.
Operation AdoptRows(Edits& edits, std::string_view folder, std::string_view name,
                    const Json& options);

// Takes what WithTableOptions does, and `name`. Rows move to where the new settings put them;
// links, `table:` keys and the metastore's mentions of the table follow.
Operation AlterTable(Edits& edits, const Table& table, const Json& options);

// Archives the rows, unless the table is adopted, and removes the entry. Refuses while a column of
// another table names it.
Operation DropTable(Edits& edits, const Table& table);

// Adds the columns that ParseColumns finds in `columns`, and fills them in the rows that exist. One
// that is replaced keeps its values, as by AlterColumn.
Operation AddColumn(Edits& edits, const Table& table, std::string_view columns, IfExists if_exists);

// Sets these keys of the column's definition; null removes one.
Operation AlterColumn(Edits& edits, const Table& table, std::string_view column, const Json& keys);

// Each row's key, and each mention in the metastore, follows.
Operation RenameColumn(Edits& edits, const Table& table, std::string_view column,
                       const std::string& new_name);

Operation DropColumn(Edits& edits, const Table& table, std::string_view column);

// `rule` is as ParseRule takes it. Refuses one that does not compile and, if it is to `validate`,
// has Edits::Finish refuse one that rows break.
Operation AddConstraint(Edits& edits, const Table& table, const std::string& name,
                        const std::string& rule, IfExists if_exists, bool validate);

// A CHECK, with its hint, or a key.
Operation DropConstraint(Edits& edits, const Table& table, const std::string& name);

// Changes these keys of the metastore's `config`, and answers all the settings. Null, or "default"
// for `history`, removes a key.
Operation ConfigureDatabase(Edits& edits, const Json& settings);

}  // namespace datanotes
