#include "journal/views/program.h"

#include <exception>
#include <new>

#include "base/error.h"
#include "base/progress.h"
#include "journal/sqlite/api.h"
#include "journal/sqlite/connection.h"
#include "journal/sqlite/values.h"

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
    CheckInterrupt();
    run.arguments.clear();
    for (int i = 1; i < count; ++i) run.arguments.push_back(CellOf(values[i]));
    const ViewHelper& helper =
        run.program.helpers.at(static_cast<size_t>(sqlite3_value_int64(values[0])));
    SetResult(context, Borrow(helper(run.input, run.arguments)));
  } catch (...) {
    run.failure = std::current_exception();
    sqlite3_result_error_code(context, SQLITE_ERROR);
  }
}

}  // namespace

std::vector<std::vector<Value>> RunView(const ViewProgram& program, const ViewInput& input) {
  ViewRun run{program, input};
  Connection scratch;
  if (sqlite3_create_function(scratch.handle(), "helper", -1, SQLITE_UTF8, &run, CallViewHelper,
                              nullptr, nullptr) != SQLITE_OK) {
    throw std::bad_alloc();
  }
  try {
    return scratch.Query(program.sql);
  } catch (const Error&) {
    if (run.failure) std::rethrow_exception(run.failure);
    throw;
  }
}

}  // namespace datanotes
