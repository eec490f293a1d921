#include "functions/as_of.h"

#include "journal/history/past_vault.h"
#include "journal/history/revisions.h"
#include "vtab/host/session.h"

namespace datanotes {

std::optional<Commit> RevisionToList(Session& session, const Arguments& arguments) {
  if (!arguments.Has(kAsOf)) return std::nullopt;
  return GetRevision(session.database().ReadWithStore(), arguments.Get(kAsOf));
}

Snapshot VaultToList(Session& session, const Arguments& arguments) {
  const auto revision = RevisionToList(session, arguments);
  Database& database = session.database();
  return revision ? database.ReadPast(*revision).snapshot : database.ReadNotes();
}

Snapshot WholeVaultToList(Session& session, const Arguments& arguments) {
  const auto revision = RevisionToList(session, arguments);
  if (!revision) return session.database().ReadNotes();
  const PastVault past = session.database().ReadPast(*revision);
  if (past.hole) past.hole->RequireKept();
  return past.snapshot;
}

Snapshot NoteToList(Session& session, const Arguments& arguments, std::string_view path) {
  const auto revision = RevisionToList(session, arguments);
  Database& database = session.database();
  return revision ? ReadPastNote(database.ReadWithStore(), *revision, path) : database.ReadNotes();
}

}  // namespace datanotes
