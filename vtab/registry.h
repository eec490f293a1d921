#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "journal/store/sqlite_api.h"
#include "vault/schema/schema.h"
#include "vtab/function.h"

namespace datanotes {

// Keeps the tables that a connection knows in step with the metastore. Each is a virtual table in
// `main` if that is in memory, else in `temp`. A host may refuse that, or roll it back, so each
// name is an eponymous module too.
class Registry {
 public:
  Registry(Session& session, const Functions& functions)
      : session_(session), functions_(functions) {}

  const Functions& functions() const { return functions_; }
  // Registers the functions and modules. Once for a connection.
  void Install();

  // Follows the vault as it is now. If it cannot be read, throws, and leaves tables that say why.
  void Refresh();
  void Follow(const Schema& schema);
  // The part of Follow that runs no SQL, and that SQLite does not roll back.
  void FollowModules(const Schema& schema);

  // The name under which a table or view is listed.
  std::string SqlName(const std::string& full_name) const;
  // The path that the tables published into `main` name; "" if there are none.
  std::string PublishedVault() const;

  // A table has been declared to SQLite with this layout.
  void Connected(const std::string& name, uint64_t layout) { layouts_[name] = layout; }

 private:
  struct Wanted;
  static std::vector<Wanted> WantedBy(const Schema& schema);
  void FollowTables(const std::vector<Wanted>& wanted);
  void AddModule(const std::string& name, const sqlite3_module& module, uint64_t layout);
  void StandInForUnknownTables();

  Session& session_;
  const Functions& functions_;
  std::set<std::string> foreign_modules_;
  std::map<std::string, uint64_t> modules_;       // Ours, by name, with their layouts.
  std::map<std::string, uint64_t> layouts_;       // Of the connected tables.
  std::map<std::string, std::string> sql_names_;  // By full name, of former tables too.
};

}  // namespace datanotes
