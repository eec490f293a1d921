#include "journal/export/export_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <exception>
#include <memory>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "journal/store/connection.h"
#include "platform/await.h"
#include "vtab/host/guard.h"
#include "vtab/host/host_sql.h"

namespace datanotes {
namespace {

// The application_id that marks a database as our export: "DnEx".
constexpr int kExportMark = 0x446e4578;

bool IsExport(sqlite3* connection, std::chrono::milliseconds timeout) {
  bool is_export = false;
  std::exception_ptr locked;
  const auto look = [&] {
    try {
      is_export =
          QuerySql(connection, "PRAGMA application_id").at(0).at(0) == std::to_string(kExportMark);
    } catch (const HostError& error) {
      if (error.result() != SQLITE_NOTADB && error.result() != SQLITE_BUSY) throw;
      locked = std::current_exception();
      return error.result() == SQLITE_NOTADB;
    }
    return true;
  };
  if (!Await(timeout, look)) std::rethrow_exception(locked);
  return is_export;
}

int BindCell(sqlite3_stmt* statement, int place, const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    return sqlite3_bind_text64(statement, place, text->data(), text->size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  if (const auto* integer = std::get_if<int64_t>(&cell)) {
    return sqlite3_bind_int64(statement, place, *integer);
  }
  if (const auto* real = std::get_if<double>(&cell)) {
    return sqlite3_bind_double(statement, place, *real);
  }
  return sqlite3_bind_null(statement, place);
}

}  // namespace

ExportFile::ExportFile(std::filesystem::path path, std::chrono::milliseconds timeout)
    : path_(std::move(path)), timeout_(timeout), draft_(Open("")) {
  if (exists(symlink_status(path_))) {
    if (is_regular_file(path_)) destination_ = Open(path_);
    if (!destination_ || !IsExport(destination_.get(), timeout_)) {
      Fail(Code::kInvalid,
           "'{}' exists and is not an earlier export, so it is left alone; give another name",
           path_.string());
    }
  } else if (!is_directory(path_.parent_path())) {
    Fail(Code::kInvalid, "cannot write '{}': its folder does not exist; make the folder first",
         path_.string());
  }
  RunSql(draft_.get(), fmt::format("PRAGMA application_id = {}; BEGIN", kExportMark));
}

void ExportFile::AddTable(const std::string& name, std::span<const std::string> columns) {
  RunSql(draft_.get(),
         fmt::format("CREATE TABLE {}({})", QuoteName(name), fmt::join(columns, ", ")));
  const std::string sql = fmt::format("INSERT INTO {} VALUES ({})", QuoteName(name),
                                      fmt::join(std::vector(columns.size(), '?'), ", "));
  insert_ = PrepareSql(draft_.get(), sql);
}

void ExportFile::AddRow(std::span<const Cell> cells) {
  int place = 0;
  for (const Cell& cell : cells) {
    Check(draft_.get(), BindCell(insert_.get(), ++place, cell) == SQLITE_OK);
  }
  sqlite3_step(insert_.get());
  Check(draft_.get(), sqlite3_reset(insert_.get()) == SQLITE_OK);
}

void ExportFile::Save() {
  RunSql(draft_.get(), "COMMIT");
  if (destination_) return CopyToDestination();
  // It holds private notes and their past, so only its owner may read it.
  const int created = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (created < 0) {
    Fail(Code::kIo, "cannot write '{}': {}; give another place", path_.string(),
         std::generic_category().message(errno));
  }
  close(created);
  try {
    destination_ = Open(path_);
    CopyToDestination();
  } catch (...) {
    unlink(path_.c_str());
    throw;
  }
}

ExportFile::Handle ExportFile::Open(const std::string& path) const {
  sqlite3* connection = nullptr;
  const int result = OpenPrivateConnection(path, &connection);
  Handle handle(connection);
  Check(connection, result == SQLITE_OK);
  return handle;
}

void ExportFile::Check(sqlite3* connection, bool succeeded) const {
  if (succeeded) return;
  throw HostError(sqlite3_errcode(connection),
                  fmt::format("cannot write '{}': {}", path_.string(), sqlite3_errmsg(connection)));
}

void ExportFile::CopyToDestination() {
  const auto finish = [](sqlite3_backup* backup) { sqlite3_backup_finish(backup); };
  std::unique_ptr<sqlite3_backup, decltype(finish)> backup(
      sqlite3_backup_init(destination_.get(), "main", draft_.get(), "main"), finish);
  Check(destination_.get(), backup != nullptr);
  int result = SQLITE_OK;
  Await(timeout_, [&] {
    result = sqlite3_backup_step(backup.get(), -1);
    return result != SQLITE_BUSY;
  });
  backup.reset();  // Only this gives the connection the error.
  Check(destination_.get(), result == SQLITE_DONE);
}

}  // namespace datanotes
