#include "journal/rules/sql_check.h"

#include <utility>

#include "base/error.h"
#include "journal/rules/trial_table.h"
#include "platform/fork.h"

namespace datanotes {

SqlCheck::SqlCheck(const Table& table, const Constraint& constraint)
    : table_(table), constraint_(constraint) {}

SqlCheck::~SqlCheck() = default;

std::unique_ptr<TrialTable> SqlCheck::Take(std::string& fault) const {
  const MutexLock lock(mutex_);
  if (!idle_.empty()) {
    std::unique_ptr<TrialTable> idle = std::move(idle_.back());
    idle_.pop_back();
    return idle;
  }
  try {
    if (fault_.empty()) return std::make_unique<TrialTable>(table_, constraint_.check);
  } catch (const Error& error) {
    fault_ = error.what();
  }
  fault = fault_;
  return nullptr;
}

void SqlCheck::Keep(std::unique_ptr<TrialTable> idle) const {
  const MutexLock lock(mutex_);
  idle_.push_back(std::move(idle));
}

std::string SqlCheck::Fault() const {
  const NoFork no_fork;
  std::string fault;
  if (auto compiled = Take(fault)) Keep(std::move(compiled));
  return fault;
}

std::optional<std::string> SqlCheck::Failure(const Row& row) const {
  const NoFork no_fork;
  std::string fault;
  auto compiled = Take(fault);
  if (!compiled) return fault;
  auto failure = compiled->Insert(row);
  Keep(std::move(compiled));
  return failure;
}

Json RenameInCheck(const Table& table, const Json& expression, size_t column,
                   const std::string& name) {
  const NoFork no_fork;
  try {
    const auto renamed = TrialTable(table, expression).Renamed(column, name);
    return renamed ? Json(*renamed) : expression;
  } catch (const Error&) {
    return expression;
  }
}

}  // namespace datanotes
