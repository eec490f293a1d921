#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "vault/schema/row.h"
#include "vault/schema/schema.h"

namespace datanotes {

class TrialTable;

// A CHECK that is written in SQL. SQLite itself evaluates it, on connections of our own that have
// nothing else in them, under limits that follow the row's size. It is compiled on first use.
// Thread-safe, and it never uses the store.
class SqlCheck {
 public:
  // Both must outlive it.
  SqlCheck(const Table& table, const Constraint& constraint);
  ~SqlCheck();
  SqlCheck(const SqlCheck&) = delete;
  SqlCheck& operator=(const SqlCheck&) = delete;

  const Constraint& constraint() const { return constraint_; }
  // Why it is no rule, with the form that works; empty if it is one.
  std::string Fault() const;
  // Nullopt if the row passes. Else why the expression has no value, or "" if it is false.
  std::optional<std::string> Failure(const Row& row) const;

 private:
  // Null, with a fault, if it does not compile.
  std::unique_ptr<TrialTable> Take(std::string& fault) const;
  void Keep(std::unique_ptr<TrialTable> idle) const;

  const Table& table_;
  const Constraint& constraint_;
  mutable Mutex mutex_;
  mutable std::string fault_ GUARDED_BY(mutex_);
  mutable std::vector<std::unique_ptr<TrialTable>> idle_ GUARDED_BY(mutex_);
};

// The expression once `column` is called `name`. One that does not compile stays as it is.
Json RenameInCheck(const Table& table, const Json& expression, size_t column,
                   const std::string& name);

}  // namespace datanotes
