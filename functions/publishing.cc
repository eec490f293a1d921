// The tables for other clients: published in a database file, or exported as a copy.

#include <filesystem>
#include <optional>
#include <string>

#include "functions/families.h"
#include "journal/store/home.h"
#include "vault/error.h"
#include "vtab/export.h"
#include "vtab/publish.h"
#include "vtab/session.h"

namespace datanotes {
namespace {

Value CallPublish(Session& session, const Arguments& arguments) {
  session.RequireNoTransaction("publishing");
  const bool dry_run = arguments.Flag("dry_run");
  const auto tables = Publish(session, dry_run);
  return Dump({{"ok", true},
               {"op", "datanotes_publish"},
               {"vault", session.database().journal().root()},
               {"tables", tables},
               {"dry_run", dry_run}});
}

Value CallExport(Session& session, const Arguments& arguments) {
  session.RequireNoTransaction("an export");
  const std::string name = arguments.Text("file");
  if (name.empty() || name.find('\0') != std::string::npos) {
    Fail(Code::kInvalid, "'file' is not a file name; give one such as 'notes.db'");
  }
  const auto file = std::filesystem::absolute(ExpandUserFolder(name));
  const auto timestamp =
      arguments.Has("timestamp") ? std::optional(arguments.Text("timestamp")) : std::nullopt;
  const bool dry_run = arguments.Flag("dry_run");
  const Exported exported = Export(session, file, timestamp, dry_run);
  return Dump({{"ok", true},
               {"op", "datanotes_export"},
               {"file", file.string()},
               {"tables", exported.tables},
               {"skipped", exported.skipped},
               {"dry_run", dry_run}});
}

}  // namespace

void AddPublishingFunctions(Functions& functions) {
  functions.scalars.push_back(
      {.declaration = {.name = "datanotes_publish",
                       .options = {"dry_run"},
                       .summary = "Saves the tables and the vault's path in this connection's "
                                  "database file, so that any client that loads the extension "
                                  "lists them.",
                       .example = "SELECT datanotes_publish();"},
       .access = Access::kTrusted,
       .call = CallPublish});
  functions.scalars.push_back(
      {.declaration = {.name = "datanotes_export",
                       .required = {"file"},
                       .optional = {"timestamp"},
                       .options = {"dry_run"},
                       .summary = "Writes the tables and their row_history to an ordinary SQLite "
                                  "database. It replaces only an earlier export.",
                       .example = "SELECT datanotes_export('films.db');"},
       .access = Access::kTrusted,
       .call = CallExport});
}

}  // namespace datanotes
