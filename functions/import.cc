// Importing git's history.

#include "journal/import/import.h"

#include "functions/families.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

Value CallImportGitHistory(Session& session, const Arguments& arguments) {
  session.RequireNoTransaction("an import");
  const ImportOptions options{.replace = arguments.Flag("replace"),
                              .dry_run = arguments.Flag("dry_run"),
                              .timeout = session.BusyTimeout()};
  return Dump(ImportGitHistory(session.database().engine(), options));
}

}  // namespace

void AddImportFunctions(Functions& functions) {
  functions.scalars.push_back(
      {.declaration = {.name = "import_git_history",
                       .options = {"replace", "dry_run"},
                       .summary = "Gives the vault the past that git holds: a revision for each "
                                  "commit, and versions for the tables. With replace, a history "
                                  "that the store has already is set aside.",
                       .example =
                           ".shell git init -q && git add . && git -c user.name=me -c "
                           "user.email=me@example.invalid commit -qm Start\n"
                           R"(SELECT import_git_history('{"replace": true}') ->> 'commits';)"},
       .access = Access::kTrusted,
       .call = CallImportGitHistory});
}

}  // namespace datanotes
