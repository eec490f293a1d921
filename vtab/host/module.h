#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "vtab/host/guard.h"
#include "vtab/host/guest.h"
#include "vtab/host/session.h"

// What all of our virtual tables have in common.
namespace datanotes {

struct VirtualTable : sqlite3_vtab {
  explicit VirtualTable(std::shared_ptr<Session> owner)
      : sqlite3_vtab{}, session(std::move(owner)) {}
  virtual ~VirtualTable() { sqlite3_free(zErrMsg); }
  VirtualTable(const VirtualTable&) = delete;
  VirtualTable& operator=(const VirtualTable&) = delete;

  std::shared_ptr<Session> session;
  std::string subject;  // Starts each error message, if set.
};

// Runs a callback of one of `session`'s functions or tables. It alone keeps a guest from the words
// of a failure, so every callback that can reach the vault comes through here.
template <std::invocable Body>
int Guard(Session& session, char*& message, const Body& body,
          std::string_view subject = {}) noexcept {
  const auto discreetly = [&] {
    try {
      body();
    } catch (...) {
      if (session.is_guest()) RethrowForGuest(session);
      throw;
    }
  };
  return Guard(message, discreetly, subject);
}

// Runs a quick callback of `table`, which never waits.
template <std::invocable Body>
int GuardQuick(sqlite3_vtab* table, const Body& body) noexcept {
  return Guard(*static_cast<VirtualTable*>(table)->session, table->zErrMsg, body);
}

// Runs a callback of `table` that may be long, or may fail.
template <std::invocable Body>
int Guard(sqlite3_vtab* table, const Body& body) noexcept {
  auto& ours = *static_cast<VirtualTable*>(table);
  const CallerScope scope(ours.session.get());
  return Guard(*ours.session, table->zErrMsg, body, ours.subject);
}

// While it lives, the connection's statements read one state. Each cursor has one.
class ReadHold {
 public:
  explicit ReadHold(Session& session);
  ~ReadHold();
  ReadHold(const ReadHold&) = delete;
  ReadHold& operator=(const ReadHold&) = delete;

 private:
  Database* database_ = nullptr;
};

// A module that disconnects a VirtualTable and, if it `writes`, takes part in the transaction.
sqlite3_module BasicModule(bool writes);

template <typename Cursor>
int CloseCursor(sqlite3_vtab_cursor* cursor) noexcept {
  const auto& table = *static_cast<VirtualTable*>(cursor->pVtab);
  delete static_cast<Cursor*>(cursor);
  if (table.session->has_vault() && table.session->database().held()) return SQLITE_OK;
  // Catching up may drop the table.
  const std::shared_ptr<Session> session = table.session;
  session->transaction().CatchUp(Transaction::After::kScan);
  return SQLITE_OK;
}

// That of the table to which an Anchor writes.
const sqlite3_module& AnchorModule();

// Lets the views and triggers of `schema` use the table being connected, even with trusted_schema
// off, if that schema is the connection's own: one in memory, which no stranger's file has written.
void TrustOwnSchema(sqlite3* connection, const char* schema);

// Declares `columns`, each as in "b INTEGER HIDDEN".
void DeclareColumns(sqlite3* connection, const std::vector<std::string>& columns);

}  // namespace datanotes
