#include "vtab/view/program.h"

#include <exception>
#include <memory>
#include <new>

#include "journal/store/connection.h"
#include "journal/store/sqlite_api.h"
#include "vault/error.h"
#include "vault/progress.h"
#include "vtab/values.h"

namespace datanotes {
namespace {

struct ViewRun {
  const ViewProgram& program;
  ViewInput input;
  std::vector<Cell> arguments;
  std::exception_ptr failure;  // Of a helper. It is thrown again outside SQLite's frames.
};

void CallViewHelper(sqlite3_context* context, int count, sqlite3_value** values) noexcept {
  auto& run = *static_cast<ViewRun*>(sqlite3_user_data(context));
  try {
    Heed();
    run.arguments.clear();
    for (int i = 1; i < count; ++i) run.arguments.push_back(CellOf(values[i]));
    const ViewHelper& helper =
        run.program.helpers.at(static_cast<size_t>(sqlite3_value_int64(values[0])));
    SetResult(context, View(helper(run.input, run.arguments)));
  } catch (...) {
    run.failure = std::current_exception();
    sqlite3_result_error_code(context, SQLITE_ERROR);
  }
}

}  // namespace

std::vector<std::vector<Value>> RunView(const ViewProgram& program, const Snapshot& snapshot) {
  const SnapshotNeighbours neighbours(snapshot);
  ViewRun run{program, {snapshot, neighbours}};
  const Connection scratch(":memory:");
  sqlite3* connection = scratch.handle();
  if (sqlite3_create_function(connection, "helper", -1, SQLITE_UTF8, &run, CallViewHelper, nullptr,
                              nullptr) != SQLITE_OK) {
    throw std::bad_alloc();
  }
  sqlite3_stmt* statement = nullptr;
  int result = sqlite3_prepare_v2(connection, program.sql.c_str(), -1, &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  std::vector<std::vector<Value>> rows;
  while (statement != nullptr && (result = sqlite3_step(statement)) == SQLITE_ROW) {
    std::vector<Value>& row = rows.emplace_back(program.fields.size());
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Own(CellOf(sqlite3_column_value(statement, static_cast<int>(i))));
    }
  }
  if (run.failure) std::rethrow_exception(run.failure);
  if (result != SQLITE_DONE) throw Error(Code::kInvalid, sqlite3_errmsg(connection));
  return rows;
}

}  // namespace datanotes
