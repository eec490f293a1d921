#include "vtab/host/guest.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <new>
#include <set>
#include <string>

#include "base/text.h"
#include "vtab/host/guard.h"
#include "vtab/host/host_sql.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

// In the statement by which packaging/python/datanotes/datasette_plugin.py loads us.
constexpr std::string_view kPluginMark = "datanotes_plugin";

struct ProcessGuests {
  std::atomic<bool> any = false;
  std::atomic<bool> with_file = false;
  std::mutex mutex;
  std::set<Session*> fileless;
};

ProcessGuests& Guests() {
  // Never destroyed, since a connection may close after the static objects are gone.
  static auto& guests = *new ProcessGuests;
  return guests;
}

// Datasette loads extensions by a bound path, for the connections that its visitors query.
Loader LoaderOf(sqlite3_stmt* statement) {
  const char* text = sqlite3_sql(statement);
  if (text == nullptr || sqlite3_bind_parameter_count(statement) == 0) return Loader::kOwner;
  const std::string sql = Fold(text);
  if (sql.find("load_extension") == std::string::npos) return Loader::kOwner;
  return sql.find(kPluginMark) == std::string::npos ? Loader::kServer : Loader::kPlugin;
}

}  // namespace

void RefuseGuest(std::string_view what) {
  throw GuestError(Code::kReadOnly,
                   fmt::format("{} is refused, because this connection is a guest, which is "
                               "read-only and reads only what is published; see datanotes_publish, "
                               "or set DATANOTES_READONLY=0 if it serves nobody else",
                               what));
}

void RethrowForGuest(Session& session) {
  const auto withhold = [&](const std::exception& error) {
    session.Log(fmt::format("datanotes: {}", error.what()));
    return "this cannot be answered, and a guest is not told why; the vault's owner can see the "
           "reason by running it on a connection of their own";
  };
  try {
    throw;
  } catch (const GuestError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const Error& error) {
    if (error.code() == Code::kInterrupted) throw GuestError(error.code(), "interrupted");
    throw GuestError(error.code(), withhold(error));
  } catch (const HostError& error) {
    throw HostError(error.result(), sqlite3_errstr(error.result()));
  } catch (const std::exception& error) {
    throw GuestError(Code::kInvalid, withhold(error));
  }
}

Loader IdentifyLoader(sqlite3* connection, bool trusted) {
  Loader loader = Guests().any ? Loader::kServer : Loader::kOwner;
  for (sqlite3_stmt* statement : RunningStatements(connection)) {
    loader = std::max(loader, LoaderOf(statement));
  }
  if (trusted && loader != Loader::kPlugin) return Loader::kOwner;
  if (loader != Loader::kOwner) Guests().any = true;
  return loader;
}

bool ServesFile() { return Guests().with_file; }

// The flag alone keeps the rows from them. This takes the names too, where it can be done safely.
void ServeFile() {
  Guests().with_file = true;
  const std::lock_guard lock(Guests().mutex);
  std::erase_if(Guests().fileless, [](Session* session) {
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
  });
}

FilelessGuest::FilelessGuest(Session& session) : session_(session) {
  const std::lock_guard lock(Guests().mutex);
  Guests().fileless.insert(&session_);
}

FilelessGuest::~FilelessGuest() {
  const std::lock_guard lock(Guests().mutex);
  Guests().fileless.erase(&session_);
}

}  // namespace datanotes
