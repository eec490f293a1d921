#include "journal/views/program.h"

#include <algorithm>
#include <exception>
#include <memory>
#include <new>

#include "base/error.h"
#include "base/progress.h"
#include "journal/sqlite/api.h"
#include "journal/sqlite/connection.h"
#include "journal/sqlite/values.h"
#include "vtab/host/guest.h"

namespace datanotes {
namespace {

// Notes that are shared whole hold the rows of every table.
bool Opens(const Grant& grant, const std::string& table) {
  return grant.Has(Share::kNotes) || grant.HasTable(table);
}

class GrantedNeighbours final : public Neighbours {
 public:
  GrantedNeighbours(const Snapshot& snapshot, const Grant& grant) : all_(snapshot), grant_(grant) {}

  std::unique_ptr<Row> Follow(std::string_view from, const Column& column,
                              std::string_view link) const override {
    Require(column.ref != nullptr ? Opens(grant_, column.ref->full_name)
                                  : grant_.Has(Share::kNotes));
    return all_.Follow(from, column, link);
  }
  std::unique_ptr<Row> FindRow(const Table& table, std::string_view name) const override {
    Require(Opens(grant_, table.full_name));
    return all_.FindRow(table, name);
  }
  int64_t BacklinkCount(std::string_view path) const override {
    Require(grant_.Has(Share::kNotes));
    return all_.BacklinkCount(path);
  }
  int64_t Modified(std::string_view path) const override {
    Require(grant_.Has(Share::kNotes));
    return all_.Modified(path);
  }

 private:
  static void Require(bool granted) {
    if (!granted) RefuseGuest("a view that reads what is not published");
  }

  SnapshotNeighbours all_;
  const Grant& grant_;
};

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

bool ViewReach::IsWithin(const Grant& grant) const {
  return (!notes || grant.Has(Share::kNotes)) &&
         std::ranges::all_of(tables, [&](const std::string& table) { return Opens(grant, table); });
}

std::vector<std::vector<Value>> RunView(const ViewProgram& program, const Snapshot& snapshot,
                                        const Grant& grant) {
  const GrantedNeighbours neighbours(snapshot, grant);
  ViewRun run{program, {snapshot, neighbours}};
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
