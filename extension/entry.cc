// The entry point, and the library's only exported symbol.
#include <sqlite3ext.h>

#include <map>
#include <memory>
#include <mutex>

#include "base/mutex.h"
#include "functions/families.h"
#include "journal/sqlite/connection.h"
#include "vtab/function/adapters.h"
#include "vtab/host/guard.h"
#include "vtab/host/module.h"
#include "vtab/host/session.h"
#include "vtab/table/modules.h"

SQLITE_EXTENSION_INIT1

namespace datanotes {
namespace {

constexpr int kOldestSqlite = 3'038'000;

Modules MakeModules() {
  Modules modules{.others = {{kAnchorModule, &AnchorModule()}}};
  AddNoteModules(modules);
  AddViewModules(modules);
  AddScalars(AllFunctions(), modules);
  AddTableFunctionModules(AllFunctions(), modules);
  return modules;
}

// The session of a connection that has loaded us before, or else a new one.
std::shared_ptr<Session> SessionOf(sqlite3* connection) {
  static Mutex mutex;
  // Never destroyed, since a connection may open after the static objects are gone.
  static auto& sessions = *new std::map<sqlite3*, std::weak_ptr<Session>>;
  static const Modules& modules = *new Modules(MakeModules());
  const MutexLock lock(mutex);
  std::erase_if(sessions, [](const auto& entry) { return entry.second.expired(); });
  if (auto known = sessions[connection].lock()) return known;
  auto session = std::make_shared<Session>(connection, modules);
  sessions[connection] = session;
  return session;
}

// All our calls go through one table of routines, so a process can have us in only one SQLite.
bool AdoptRoutines(const sqlite3_api_routines* api) {
  static std::once_flag adopted;
  std::call_once(adopted, [&] { sqlite3_api = api; });
  return sqlite3_api == api;
}

int Initialize(sqlite3* connection, char*& message, const sqlite3_api_routines* api) {
  // Until they are adopted, the routines are reached by their fields and not by SQLite's macros.
  if (api->libversion_number() < kOldestSqlite) {
    message =
        api->mprintf("datanotes needs SQLite 3.38 or later, and this is %s", api->libversion());
    return SQLITE_ERROR;
  }
  if (!AdoptRoutines(api)) {
    message = api->mprintf(
        "datanotes is in use by another copy of SQLite in this process; load it into only one");
    return SQLITE_ERROR;
  }
  // Under sqlite3_auto_extension, SQLite calls us for the connections that we open ourselves.
  if (Connection::IsOpening()) return SQLITE_OK;
  return Guard(message, [&] {
    SessionOf(connection)->Load();
    // What the host refused us along the way would otherwise fail its sqlite3_open.
    sqlite3_exec(connection, "", nullptr, nullptr, nullptr);
  });
}

}  // namespace
}  // namespace datanotes

extern "C" __attribute__((visibility("default"))) int sqlite3_datanotes_init(
    sqlite3* connection, char** message, const sqlite3_api_routines* api) {
  char* failure = nullptr;
  const int result = datanotes::Initialize(connection, failure, api);
  // A program that links us in may call this itself, and not ask why it failed.
  if (message != nullptr) {
    *message = failure;
  } else {
    api->free(failure);
  }
  return result;
}
