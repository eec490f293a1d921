#include "vtab/host/session.h"

#include <fmt/format.h>

#include <exception>
#include <set>

#include "base/mutex.h"
#include "vtab/host/host_sql.h"

namespace datanotes {
namespace {

// The guests without a file that still list their tables.
struct FilelessGuests {
  Mutex mutex;
  std::set<Session*> sessions GUARDED_BY(mutex);
};

FilelessGuests& Fileless() {
  // Never destroyed, since a connection may close after the static objects are gone.
  static auto& guests = *new FilelessGuests;
  return guests;
}

// ServeFile alone keeps the rows from another guest. This takes the names too, if that is safe now.
bool TryToTakeTables(Session* session) {
  sqlite3_mutex* mutex = sqlite3_db_mutex(session->connection());
  if (mutex == nullptr || sqlite3_mutex_try(mutex) != SQLITE_OK) return false;
  const std::unique_ptr<sqlite3_mutex, void (*)(sqlite3_mutex*)> held(mutex, sqlite3_mutex_leave);
  const CallerScope scope(session);
  try {
    session->registry().Forget();
    return true;
  } catch (const std::exception&) {
    return false;  // That is no fault of the connection that is loading.
  }
}

}  // namespace

Session::~Session() {
  if (!is_guest()) return;
  const MutexLock lock(Fileless().mutex);
  Fileless().sessions.erase(this);
}

void Session::Load() {
  const CallerScope scope(this);
  if (Admit()) {
    if (IsInMemory(connection(), "main")) {
      const MutexLock lock(Fileless().mutex);
      Fileless().sessions.insert(this);
    }
    if (has_vault()) registry_.Forget();  // It was the owner's until now.
  }
  registry_.Install();
  try {
    set_open_failure(nullptr);
    if (!has_vault()) OpenDefault();
    if (is_guest()) FollowGrant();
    if (has_vault()) RegisterTables();
  } catch (const std::exception& error) {
    if (!has_vault()) set_open_failure(std::current_exception());
    Log(fmt::format("datanotes: {}", error.what()));
  }
}

void Session::FollowGrant() {
  if (IsInMemory(connection(), "main")) return;
  ServeFile();
  {
    const MutexLock lock(Fileless().mutex);
    std::erase_if(Fileless().sessions, TryToTakeTables);
  }
  if (ReadGrant()) registry_.RegisterTableFunctions();
}

void Session::RequireShared(Share needed) {
  if (!is_guest() || needed == Share::kRows) return;
  FollowGrant();
  if (!grant().Has(needed)) RefuseGuest("the call");
}

}  // namespace datanotes
