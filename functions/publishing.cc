// The tables for other clients: published in a database file, or exported as a copy.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "functions/families.h"
#include "journal/export/export.h"
#include "platform/env.h"
#include "vtab/host/module.h"
#include "vtab/host/publication.h"
#include "vtab/host/session.h"
#include "vtab/table/publish.h"

namespace datanotes {
namespace {

std::optional<std::vector<std::string>> NamesOption(const Arguments& arguments,
                                                    const std::string& option) {
  const auto given = arguments.options().find(option);
  if (given == arguments.options().end()) return std::nullopt;
  if (!given->is_array() || !std::ranges::all_of(*given, &Json::is_string)) {
    Fail(Code::kInvalid, "the option '{}' must be a list of names", option);
  }
  return given->get<std::vector<std::string>>();
}

Value CallPublish(Session& session, const Arguments& arguments) {
  session.RequireNoTransaction("publishing");
  PublishOptions options{.tables = NamesOption(arguments, "tables"),
                         .dry_run = arguments.Flag("dry_run")};
  const auto shared = NamesOption(arguments, "share").value_or(std::vector<std::string>());
  for (const std::string& name : shared) options.shares = options.shares | ShareNamed(name);
  const auto tables = Publish(session, options);
  return Dump({{"ok", true},
               {"op", "datanotes_publish"},
               {"vault", session.database().engine().root()},
               {"tables", tables},
               {"share", shared},
               {"dry_run", options.dry_run}});
}

Value CallExport(Session& session, const Arguments& arguments) {
  session.RequireNoTransaction("an export");
  const std::string name = arguments.Text("file");
  if (name.empty() || name.find('\0') != std::string::npos) {
    Fail(Code::kInvalid, "'file' is not a file name; give one such as 'notes.db'");
  }
  const std::string file = env().Absolute(ExpandUserFolder(name));
  const auto timestamp =
      arguments.Has("timestamp") ? std::optional(arguments.Text("timestamp")) : std::nullopt;
  const bool dry_run = arguments.Flag("dry_run");
  const ExportOptions options{timestamp, arguments.Flag("history"), dry_run};
  ExportFile output(file, session.BusyTimeout());
  const ReadHold one_state(session);
  const Exported exported = Export(session.database().ReadWithStore(), output, options);
  return Dump({{"ok", true},
               {"op", "datanotes_export"},
               {"file", file},
               {"tables", exported.tables},
               {"skipped", exported.skipped},
               {"dry_run", dry_run}});
}

}  // namespace

void AddPublishingFunctions(Functions& functions) {
  functions.scalars.push_back(
      {.declaration = {.name = "datanotes_publish",
                       .options = {"tables", "share", "dry_run"},
                       .summary =
                           "Saves the tables in this connection's database file, so that any "
                           "client that loads the extension lists them. Guests read those tables' "
                           "present rows, and whichever of bodies, history and notes is shared.",
                       .example = "SELECT datanotes_publish();"},
       .access = Access::kTrusted,
       .call = CallPublish});
  functions.scalars.push_back(
      {.declaration = {.name = "datanotes_export",
                       .required = {"file"},
                       .optional = {"timestamp"},
                       .options = {"history", "dry_run"},
                       .summary = "Writes the tables, and with history their row_history, to an "
                                  "ordinary SQLite database. It replaces only an earlier export.",
                       .example = "SELECT datanotes_export('films.db');"},
       .access = Access::kTrusted,
       .call = CallExport});
}

}  // namespace datanotes
