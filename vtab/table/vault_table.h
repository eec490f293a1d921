#pragma once

#include <span>
#include <string>

#include "vtab/host/grant.h"
#include "vtab/host/module.h"

namespace datanotes {

// What the virtual table of a vault's table has in common with that of a view.
struct VaultTable : VirtualTable {
  using VirtualTable::VirtualTable;

  // `arguments` are the module's name, the schema's and the table's, and then those of CREATE.
  // Opens the vault of a published table if none is open.
  void Identify(std::span<const char* const> arguments, bool creating);

  // In place of its columns, if those cannot be told: SQLite drops only a table to which it can
  // connect.
  void DeclareUnavailable() const;
  bool published() const { return !vault_key.empty(); }
  // False if it was published for another vault than the open one.
  bool IsOfOpenVault() const;
  // Throws if the connection may not read it, or no longer may.
  void RequireGranted() const;
  // Throws while the vault has it under this name, since a client that drops a table goes on to
  // make an ordinary one, and its rows would never become notes.
  void RequireDroppable() const;

  bool created = false;  // By CREATE VIRTUAL TABLE, and not by its module's name.
  std::string sql_name;
  std::string full_name;
  std::string vault_key;  // The PathKey of the vault that it was published for, if it was.
  Grant grant;            // What it was declared under.
};

// The xDestroy of BasicModule(kWrites), after RequireDroppable.
template <bool kWrites>
int DestroyVaultTable(sqlite3_vtab* table) noexcept {
  const int result = Guard(table, [&] { static_cast<VaultTable*>(table)->RequireDroppable(); });
  return result == SQLITE_OK ? BasicModule(kWrites).xDestroy(table) : result;
}

}  // namespace datanotes
