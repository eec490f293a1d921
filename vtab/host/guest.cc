#include "vtab/host/guest.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <string>

#include "base/json.h"
#include "base/text.h"
#include "journal/sqlite/sql.h"
#include "vault/schema/schema.h"
#include "vtab/host/host_sql.h"

namespace datanotes {
namespace {

// In the statement by which packaging/python/datanotes/datasette_plugin.py loads us.
constexpr std::string_view kPluginMark = "datanotes_plugin";

std::atomic<bool> any_guest = false;
std::atomic<bool> any_guest_of_file = false;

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

void RethrowForGuest(Caller& caller) {
  const auto withhold = [&](const std::exception& error) {
    caller.Log(fmt::format("datanotes: {}", error.what()));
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
  } catch (const SqlError& error) {
    throw SqlError(error.result(), sqlite3_errstr(error.result()));
  } catch (const std::exception& error) {
    throw GuestError(Code::kInvalid, withhold(error));
  }
}

Loader IdentifyLoader(sqlite3* connection, bool trusted) {
  Loader loader = any_guest ? Loader::kServer : Loader::kOwner;
  for (sqlite3_stmt* statement : RunningStatements(connection)) {
    loader = std::max(loader, LoaderOf(statement));
  }
  if (trusted && loader != Loader::kPlugin) return Loader::kOwner;
  if (loader != Loader::kOwner) any_guest = true;
  return loader;
}

bool ServesFile() { return any_guest_of_file; }

void ServeFile() { any_guest_of_file = true; }

std::string DeclaredProperties(const Table& table, std::string_view properties) {
  const Json all = ParseJson(properties, "a row");
  Json declared = Json::object();
  for (const auto& entry : all.items()) {
    if (table.FindColumn(entry.key())) declared[entry.key()] = entry.value();
  }
  return Dump(declared);
}

}  // namespace datanotes
