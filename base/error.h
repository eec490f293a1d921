#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace datanotes {

// Why something failed. vtab/host/guard.h turns each into an SQLite result code.
enum class Code {
  kInvalid,      // The request cannot be answered as asked.
  kConstraint,   // A write was refused by a rule or by a conflicting edit.
  kReadOnly,     // The connection may not do this.
  kBusy,         // Another writer did not finish in time.
  kTooBig,       // Past a stated limit.
  kInterrupted,  // The host asked us to stop.
  kDenied,       // No permission.
  kFull,         // No space.
  kIo,           // Any other failure of the disk.
  kCorrupt,      // The store is damaged.
  kInternal,     // A fault of our own.
};

// The one exception that we throw. Its message names the place, the fault and the next step.
class Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  Code code() const { return code_; }

 private:
  Code code_;
};

template <typename... Args>
[[noreturn]] void Fail(Code code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

// States an invariant, so that a slip of ours is an error and not a crash of the host.
inline void Ensure(bool holds, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  if (holds) [[likely]] {
    return;
  }
  Fail(Code::kInternal, "internal error at {}:{}; please report it", file, line);
}

// Refuses a write to one note.
[[noreturn]] inline void RefuseNote(std::string_view path, std::string_view reason) {
  Fail(Code::kConstraint, "'{}': {}", path, reason);
}

}  // namespace datanotes
