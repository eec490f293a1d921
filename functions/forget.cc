// Taking things out of history: the vacuums, and erasing a note.

#include "journal/operations/history/forget.h"

#include <string_view>

#include "functions/families.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

Forgetting ForgettingOf(Session& session, const Arguments& arguments, std::string_view what) {
  session.RequireNoTransaction(what);
  return {session.database().engine(), session.BusyTimeout(), arguments.Flag("dry_run")};
}

Value CallVacuumTable(Session& session, const Arguments& arguments) {
  return Dump(VacuumTable(ForgettingOf(session, arguments, "a vacuum"), arguments.Text("table"),
                          arguments.Get("point")));
}

Value CallVacuumDatabase(Session& session, const Arguments& arguments) {
  return Dump(VacuumDatabase(ForgettingOf(session, arguments, "a vacuum"), arguments.Get("as_of")));
}

Value CallEraseNote(Session& session, const Arguments& arguments) {
  return Dump(EraseNote(ForgettingOf(session, arguments, "erase_note"), arguments.Text("path"),
                        session.signature().actor));
}

}  // namespace

void AddForgettingFunctions(Functions& functions) {
  functions.scalars.push_back(
      {.declaration = {.name = "vacuum_table",
                       .required = {"table", "point"},
                       .options = {"dry_run"},
                       .summary = "Forgets a table's versions before a version or timestamp, and "
                                  "frees their texts. It cannot be undone.",
                       .example = "SELECT vacuum_table('film', 2);"},
       .access = Access::kTrusted,
       .call = CallVacuumTable});
  functions.scalars.push_back(
      {.declaration = {.name = "vacuum_database",
                       .required = {"as_of"},
                       .options = {"dry_run"},
                       .summary = "Forgets the past of every note and table before a revision or "
                                  "timestamp, and frees its texts. It cannot be undone.",
                       .example = "SELECT vacuum_database(3);"},
       .access = Access::kTrusted,
       .call = CallVacuumDatabase});
  functions.scalars.push_back(
      {.declaration = {.name = "erase_note",
                       .required = {"path"},
                       .options = {"dry_run"},
                       .summary = "Removes a note for good: its file, its copies, and all that "
                                  "history and the feed hold of it. It cannot be undone.",
                       .example = "SELECT erase_note('datanotes/main/public/film/Nosferatu.md');"},
       .access = Access::kTrusted,
       .call = CallEraseNote});
}

}  // namespace datanotes
