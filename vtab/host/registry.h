#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "journal/sqlite/api.h"
#include "vault/schema/schema.h"
#include "vtab/host/host_connection.h"

namespace datanotes {

// All that a connection is given. The layers above make it, once for the process.
struct Modules {
  struct Named {
    std::string name;
    const sqlite3_module* module = nullptr;
    const void* declared = nullptr;
    bool table_columns = false;  // What it declares depends on the vault's tables.
  };

  std::vector<std::function<void(HostConnection&)>> scalars;  // Each registers one function.
  std::vector<std::string> secret_functions;  // History omits a statement that calls one.
  std::vector<Named> table_functions;
  std::vector<Named> others;
  // For registering under the name of a table or a view.
  const sqlite3_module* table = nullptr;
  const sqlite3_module* view = nullptr;
  // These differ whenever it would declare other columns.
  uint64_t (*table_layout)(const Table&) = nullptr;
  uint64_t (*view_layout)(const Schema&, const StoredView&) = nullptr;
  bool (*is_view_shared)(const Schema&, const StoredView&, const Grant&) = nullptr;
};

// Keeps the tables that a connection knows in step with the metastore. Each is a virtual table in
// `main` if that is in memory, else in `temp`. A host may refuse that, or roll it back, so each
// name is an eponymous module too.
class Registry {
 public:
  Registry(HostConnection& host, const Modules& given) : host_(host), given_(given) {}

  const Modules& given() const { return given_; }
  // Registers the functions and modules, or those that an earlier call failed to.
  void Install();
  // Has the table-valued functions declare their columns anew.
  void RegisterTableFunctions();

  // Follows the vault as it is now. If it cannot be read, throws, and leaves tables that say why.
  void Refresh();
  void Follow(const Schema& schema);
  // The part of Follow that runs no SQL, and that SQLite does not roll back.
  void FollowModules(const Schema& schema);

  // How far the connection has followed a schema.
  enum class Followed : uint8_t { kNot, kInModules, kWholly };
  Followed HowFollowed(const std::shared_ptr<const Schema>& schema);

  // Takes away every table that is not published, and has all else declared anew.
  void Forget();

  // While it lives, DROP TABLE may drop the vault's tables.
  class Dropping {
   public:
    explicit Dropping(Registry& registry) : registry_(registry) { ++registry_.droppers_; }
    ~Dropping() { --registry_.droppers_; }
    Dropping(const Dropping&) = delete;
    Dropping& operator=(const Dropping&) = delete;

   private:
    Registry& registry_;
  };
  bool dropping() const { return droppers_ > 0; }

  // The name under which a table or view is listed.
  std::string SqlName(const std::string& full_name) const;

  // A table has been declared to SQLite with this layout.
  void Connected(const std::string& name, uint64_t layout) { layouts_[name] = layout; }

 private:
  struct Wanted;
  std::vector<Wanted> WantedBy(const Schema& schema) const;
  void FollowTables(const std::vector<Wanted>& wanted);
  void Register(const Modules::Named& named) {
    host_.CreateModule(named.name, *named.module, named.declared);
  }
  void AddModule(const std::string& name, const sqlite3_module& module, uint64_t layout);
  void StandInForUnknownTables();

  HostConnection& host_;
  const Modules& given_;
  size_t scalars_installed_ = 0;
  bool installed_ = false;
  int droppers_ = 0;
  // Digests of the metastores that were last followed, and of the schema last asked about.
  uint64_t modules_of_ = 0;
  uint64_t tables_of_ = 0;
  std::pair<std::weak_ptr<const Schema>, uint64_t> asked_;
  std::set<std::string> foreign_modules_;
  std::map<std::string, uint64_t> modules_;       // Ours, by name, with their layouts.
  std::map<std::string, uint64_t> layouts_;       // Of the connected tables.
  std::map<std::string, std::string> sql_names_;  // By full name, of former tables too.
};

}  // namespace datanotes
