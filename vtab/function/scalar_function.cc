#include "vtab/function/scalar_function.h"

#include "journal/sqlite/values.h"
#include "vtab/host/given_values.h"
#include "vtab/host/module.h"

namespace datanotes {
namespace {

Value Invoke(Session& session, const ScalarFunction& function, const Arguments& arguments) {
  session.RequireShared(function.share);
  if (function.access == Access::kTrusted) session.RequireWritable("the call");
  if (function.access == Access::kReads && session.has_vault()) session.transaction().BeforeRead();
  return function.call(session, arguments);
}

Value Invoke(Session& session, const WritingFunction& function, const Arguments& arguments) {
  session.RequireWritable("the call");
  return Dump(session.transaction().CallFunction(
      {arguments.Flag("dry_run"), function.bare_answer},
      [&](Edits& edits) { return function.call(edits, arguments); }));
}

template <typename Function>
void CallScalar(sqlite3_context* context, int count, sqlite3_value** values) noexcept {
  const auto& registration = *static_cast<Registration*>(sqlite3_user_data(context));
  const auto& function = *static_cast<const Function*>(registration.declared);
  const CallerScope scope(registration.session.get());
  char* message = nullptr;
  const auto call = [&] {
    std::vector<Value> given;
    given.reserve(static_cast<size_t>(count));
    for (int i = 0; i < count; ++i) given.push_back(ArgumentOf(values[i]));
    const Arguments arguments(function.declaration, std::move(given));
    SetResult(context, Borrow(Invoke(*registration.session, function, arguments)));
  };
  const int result = Guard(*registration.session, message, call, function.declaration.name);
  if (result == SQLITE_OK) return;
  sqlite3_result_error(context, message != nullptr ? message : "out of memory", -1);
  sqlite3_result_error_code(context, result);
  sqlite3_free(message);
}

template <typename Function>
void CreateFunction(Session& session, const Function& function, int flags) {
  const std::string& name = function.declaration.name;
  const int result =
      sqlite3_create_function_v2(session.connection(), name.c_str(), -1, SQLITE_UTF8 | flags,
                                 new Registration{session.shared_from_this(), &function},
                                 CallScalar<Function>, nullptr, nullptr, Registration::Destroy);
  if (result != SQLITE_OK) throw HostError(result, "cannot register " + name);
}

}  // namespace

void RegisterScalar(Session& session, const ScalarFunction& function) {
  int flags = function.access == Access::kReads ? 0 : SQLITE_DIRECTONLY;
  if (function.access == Access::kPure) flags = SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  CreateFunction(session, function, flags);
}

void RegisterWriter(Session& session, const WritingFunction& function) {
  CreateFunction(session, function, SQLITE_DIRECTONLY);
}

}  // namespace datanotes
