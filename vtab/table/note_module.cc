// The modules of the vault's tables.

#include <fmt/format.h>

#include <span>
#include <string>

#include "journal/sqlite/sql.h"
#include "vtab/host/host_tables.h"
#include "vtab/table/cursor.h"
#include "vtab/table/modules.h"
#include "vtab/table/write.h"

namespace datanotes {
namespace {

NoteTable& NoteTableOf(sqlite3_vtab* table) { return *static_cast<NoteTable*>(table); }

NoteCursor& NoteCursorOf(sqlite3_vtab_cursor* cursor) { return *static_cast<NoteCursor*>(cursor); }

void Describe(NoteTable& table) {
  Session& session = *table.session;
  table.RequireGranted();
  const std::string name = table.full_name;
  Snapshot snapshot = session.database().Peek();
  if (snapshot.schema().FindTable(name) == nullptr) snapshot = session.database().State();
  const Table* found = snapshot.schema().FindTable(name);
  if (found == nullptr) Fail(Code::kInvalid, "no such table: {}", name);
  table.full_name = found->full_name;
  table.time_columns.table_names = {table.sql_name, found->name, found->full_name};
  DeclareFields(table, *found);
  if (table.created) session.registry().Connected(table.sql_name, table.layout);
}

// Our own statements give the quoted full name of a table that the vault has.
void RefuseColumnList(Session& session, std::span<const char* const> arguments) {
  const auto given = arguments.subspan(3);
  const std::string first = given.empty() ? "" : UnquoteText(given[0]);
  const bool quoted = !given.empty() && first != given[0];
  if (quoted && first.find('.') != std::string::npos &&
      first.find_first_of(" ,") == std::string::npos) {
    return;
  }
  if (given.size() == 1 && session.has_vault() &&
      session.database().Peek().schema().FindTable(first) != nullptr) {
    return;
  }
  std::string columns = quoted ? first : fmt::to_string(fmt::join(given, ", "));
  if (columns.empty()) columns = "title TEXT";
  Fail(Code::kInvalid,
       "CREATE VIRTUAL TABLE cannot make a vault's table; call SELECT create_table({}, {})",
       QuoteText(arguments[2]), QuoteText(columns));
}

template <bool kCreating>
int ConnectNotes(sqlite3* connection, void* registration, int count, const char* const* arguments,
                 sqlite3_vtab** connected, char** message) noexcept {
  const auto session = Session::Of(registration);
  return Guard(*session, *message, [&] {
    auto table = std::make_unique<NoteTable>(session);
    if (kCreating) RefuseColumnList(*session, {arguments, static_cast<size_t>(count)});
    table->Identify({arguments, static_cast<size_t>(count)}, kCreating);
    try {
      Describe(*table);
    } catch (const Error& error) {
      if (!table->created) throw;
      table->unavailable = error.what();
      table->DeclareUnavailable();
    }
    sqlite3_vtab_config(connection, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
    if (table->created) TrustOwnSchema(connection, arguments[1]);
    *connected = table.release();
  });
}

NoteTable& Available(sqlite3_vtab* table) {
  NoteTable& notes = NoteTableOf(table);
  notes.RequireGranted();
  if (!notes.unavailable.empty()) Fail(Code::kInvalid, "{}", notes.unavailable);
  return notes;
}

void AddReading(sqlite3_module& module) {
  module.xBestIndex = [](sqlite3_vtab* table, sqlite3_index_info* info) noexcept {
    return GuardQuick(table, [&] { ChoosePlan(Available(table), *info); });
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) noexcept {
    return Guard(table, [&] { *cursor = new NoteCursor(Available(table)); });
  };
  module.xClose = CloseCursor<NoteCursor>;
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int /*number*/, const char* plan, int /*count*/,
                      sqlite3_value** operands) noexcept {
    return Guard(cursor->pVtab, [&] { NoteCursorOf(cursor).Filter(plan, operands); });
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) noexcept {
    if (NoteCursorOf(cursor).Step()) return SQLITE_OK;
    return Guard(cursor->pVtab, [&] { NoteCursorOf(cursor).Continue(); });
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) noexcept {
    return NoteCursorOf(cursor).Eof() ? 1 : 0;
  };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int index) noexcept {
    const auto field = static_cast<size_t>(index);
    if (sqlite3_vtab_nochange(context) != 0 || NoteCursorOf(cursor).QuickColumn(context, field)) {
      return SQLITE_OK;
    }
    return GuardQuick(cursor->pVtab, [&] { NoteCursorOf(cursor).Column(context, field); });
  };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) noexcept {
    return GuardQuick(cursor->pVtab, [&] { *rowid = NoteCursorOf(cursor).Rowid(); });
  };
}

sqlite3_module MakeNoteModule(bool eponymous) {
  sqlite3_module module = BasicModule(true);
  module.xCreate = eponymous ? nullptr : ConnectNotes<true>;
  module.xConnect = ConnectNotes<false>;
  if (!eponymous) module.xDestroy = DestroyVaultTable<true>;
  AddReading(module);
  module.xUpdate = [](sqlite3_vtab* table, int count, sqlite3_value** values,
                      sqlite3_int64* rowid) noexcept {
    return Guard(table, [&] {
      WriteNoteRow(Available(table), {values, static_cast<size_t>(count)}, *rowid);
    });
  };
  module.xRename = [](sqlite3_vtab* table, const char* name) noexcept {
    return Guard(table, [&] {
      Fail(Code::kInvalid, "ALTER TABLE cannot rename a vault's table; call alter_table({}, {})",
           QuoteText(NoteTableOf(table).full_name), QuoteText(Dump({{"name", name}})));
    });
  };
  return module;
}

}  // namespace

void AddNoteModules(Modules& modules) {
  static const sqlite3_module created = MakeNoteModule(false);
  static const sqlite3_module eponymous = MakeNoteModule(true);
  modules.others.push_back({kNoteModuleName, &created});
  modules.table = &eponymous;
  modules.table_layout = LayoutDigest;
}

}  // namespace datanotes
