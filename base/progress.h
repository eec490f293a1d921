#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

namespace datanotes {

// Whoever waits for the work of this thread. Long work and every wait call CheckInterrupt or
// Report, so that no layer has to pass the caller along.
class Caller {
 public:
  virtual ~Caller() = default;
  virtual bool Interrupted() = 0;
  virtual void Log(std::string_view message) = 0;
};

// Makes `caller` this thread's caller until the scope ends.
class CallerScope {
 public:
  explicit CallerScope(Caller* caller);
  ~CallerScope();
  CallerScope(const CallerScope&) = delete;
  CallerScope& operator=(const CallerScope&) = delete;

 private:
  Caller* outer_;
};

// Throws kInterrupted if the caller has asked to stop. Cheap enough to call once a note.
void CheckInterrupt();

// CheckInterrupt asks the caller no more often than this. Tests set it, to stop work at each such
// point.
extern thread_local std::chrono::milliseconds check_period;

// How often CheckInterrupt has asked the caller before, in this scope.
size_t TimesAsked();

// Does that, and tells the caller about once a second how far `work` has come.
void Report(std::string_view work, size_t done, size_t total);

}  // namespace datanotes
