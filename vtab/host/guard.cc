#include "vtab/host/guard.h"

#include <new>

#include "journal/read_set.h"

namespace datanotes {
namespace {

int ResultOf(Code code) {
  switch (code) {
    case Code::kInvalid:
      return SQLITE_ERROR;
    case Code::kConstraint:
      return SQLITE_CONSTRAINT;
    case Code::kReadOnly:
      return SQLITE_READONLY;
    case Code::kBusy:
      return SQLITE_BUSY;
    case Code::kTooBig:
      return SQLITE_TOOBIG;
    case Code::kInterrupted:
      return SQLITE_INTERRUPT;
    case Code::kDenied:
      return SQLITE_PERM;
    case Code::kFull:
      return SQLITE_FULL;
    case Code::kIo:
      return SQLITE_IOERR;
    case Code::kCorrupt:
      // SQLITE_CORRUPT would have the host take its own database for damaged.
      return SQLITE_ERROR;
    case Code::kInternal:
      break;
  }
  return SQLITE_INTERNAL;
}

}  // namespace

int ReportException(char*& message, std::string_view subject) noexcept {
  const auto report = [&](int result, const char* verdict, const char* text) {
    sqlite3_free(message);
    message = sqlite3_mprintf("%.*s%s%s%s", static_cast<int>(subject.size()), subject.data(),
                              subject.empty() ? "" : ": ", verdict, text);
    return result;
  };
  try {
    throw;
  } catch (const StaleRead& error) {
    return report(SQLITE_BUSY_SNAPSHOT, "", error.what());
  } catch (const Error& error) {
    const bool refused = error.code() == Code::kConstraint;
    return report(ResultOf(error.code()), refused ? "refused, nothing was written: " : "",
                  error.what());
  } catch (const SqlError& error) {
    return report(error.result(), "", error.what());
  } catch (const std::bad_alloc&) {
    return report(SQLITE_NOMEM, "", "out of memory");
  } catch (const std::exception& error) {
    return report(SQLITE_ERROR, "", error.what());
  } catch (...) {
    return report(SQLITE_INTERNAL, "", "unknown exception");
  }
}

}  // namespace datanotes
