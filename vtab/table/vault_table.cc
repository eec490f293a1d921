#include "vtab/table/vault_table.h"

#include <algorithm>

#include "base/text.h"
#include "journal/home/home_owner.h"
#include "journal/sqlite/sql.h"
#include "vtab/host/guest.h"
#include "vtab/host/host_sql.h"
#include "vtab/host/host_tables.h"
#include "vtab/host/publication.h"

namespace datanotes {

void VaultTable::Identify(std::span<const char* const> arguments, bool creating) {
  sqlite3* connection = session->connection();
  created = arguments.size() > 3;
  const bool in_file = created && !IsInMemory(connection, arguments[1]);
  sql_name = arguments[2];
  full_name = created ? UnquoteText(arguments[3]) : arguments[0];
  // A guest of a file has the published tables alone, which SQLite connects anew as they change.
  if (!session->is_guest() || IsInMemory(connection, "main")) grant = session->grant();
  if (session->is_guest() && created && (in_file ? creating : arguments.size() > 4)) {
    RefuseGuest("making that table");
  }
  if (arguments.size() <= 4) return;

  const Publication publication = Publication::Parse(UnquoteText(arguments[4]));
  vault_key = in_file ? session->ReachPublished(publication, arguments[1]) : publication.vault_key;
  if (!session->is_guest()) return;
  // A view of 0.1.0 does not list the tables that were published with it.
  const auto whole =
      publication.path.empty() ? std::nullopt : ReadPublication(connection, arguments[1]);
  grant = whole.value_or(publication).grant;
  if (grant.tables) grant.tables->insert(full_name);
}

void VaultTable::DeclareUnavailable() const {
  session->registry().Connected(sql_name, 0);
  DeclareColumns(session->connection(), {"unavailable"});
}

bool VaultTable::IsOfOpenVault() const {
  return !published() || vault_key == PathKey(session->database().engine().root());
}

void VaultTable::RequireGranted() const {
  if (!session->is_guest()) return;
  const bool stands = published() ? IsOfOpenVault() : session->grant().HasTable(full_name);
  if (!stands || grant.Has(Share::kOwner) || !grant.HasTable(full_name)) RefuseGuest("that table");
}

void VaultTable::RequireDroppable() const {
  if (session->registry().dropping() || !session->has_vault() || !IsOfOpenVault()) return;
  const Snapshot snapshot = session->database().Read();
  const auto is_this = [&](const auto& entry) {
    return entry.full_name == full_name &&
           (SameName(sql_name, entry.sql_name) || SameName(sql_name, full_name));
  };
  if (std::ranges::none_of(snapshot.schema().tables, is_this) &&
      std::ranges::none_of(snapshot.schema().views, is_this)) {
    return;
  }
  // SQLite shows only the code of a failure here, so the words go to its log.
  const std::string why = fmt::format(
      "DROP TABLE cannot drop {}, which the vault has; call drop_table, or DELETE its rows",
      sql_name);
  session->Log("datanotes: " + why);
  throw Error(Code::kDenied, why);
}

}  // namespace datanotes
