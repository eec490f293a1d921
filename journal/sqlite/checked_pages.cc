#include "journal/sqlite/checked_pages.h"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <memory>

#include "base/text.h"

namespace datanotes {
namespace {

constexpr int kChecksumBytes = sizeof(uint64_t);
constexpr int kPageBytes = 4096;
constexpr int kHeaderBytes = 100;

struct CheckingMethods : sqlite3_io_methods {
  const sqlite3_io_methods* system;
  uint64_t seed;

  static const CheckingMethods& Of(sqlite3_file* file) {
    return *static_cast<const CheckingMethods*>(file->pMethods);
  }
  uint64_t Checksum(const char* page, sqlite3_int64 offset) const {
    return Digest({page, kPageBytes - kChecksumBytes}, seed + offset);
  }
};

// Since 3.45, SQLite also reads parts of the pages that hold a long value.
int ReadChecked(sqlite3_file* file, void* buffer, int size, sqlite3_int64 offset) {
  const CheckingMethods& methods = CheckingMethods::Of(file);
  if (offset + size <= kHeaderBytes) return methods.system->xRead(file, buffer, size, offset);
  const sqlite3_int64 within = offset % kPageBytes;
  std::array<char, kPageBytes> page{};
  const int result = methods.system->xRead(file, page.data(), kPageBytes, offset - within);
  const uint64_t checksum = methods.Checksum(page.data(), offset - within);
  if (within + size > kPageBytes ||
      std::memcmp(&page[kPageBytes - kChecksumBytes], &checksum, kChecksumBytes) != 0) {
    return SQLITE_CORRUPT;
  }
  std::memcpy(buffer, &page[within], size);
  return result;
}

// SQLite leaves a page's reserved bytes to us, in its own copy too.
int WriteChecked(sqlite3_file* file, const void* buffer, int size, sqlite3_int64 offset) {
  const CheckingMethods& methods = CheckingMethods::Of(file);
  if (size != kPageBytes) return SQLITE_CORRUPT;
  auto* page = static_cast<char*>(const_cast<void*>(buffer));
  const uint64_t checksum = methods.Checksum(page, offset);
  std::memcpy(page + size - kChecksumBytes, &checksum, kChecksumBytes);
  return methods.system->xWrite(file, page, size, offset);
}

int CloseChecked(sqlite3_file* file) {
  const std::unique_ptr<const CheckingMethods> methods(&CheckingMethods::Of(file));
  file->pMethods = methods->system;
  return file->pMethods->xClose(file);
}

}  // namespace

void CheckPages(Connection& connection, uint64_t seed) {
  sqlite3* handle = connection.handle();
  RunSql(handle, fmt::format("PRAGMA page_size = {}", kPageBytes));
  sqlite3_file* file = nullptr;
  int reserved = kChecksumBytes;
  CheckSql(handle, sqlite3_file_control(handle, "main", SQLITE_FCNTL_RESERVE_BYTES, &reserved));
  CheckSql(handle, sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER,
                                        static_cast<void*>(&file)));
  auto* methods = new CheckingMethods{*file->pMethods, file->pMethods, seed};
  methods->xRead = ReadChecked;
  methods->xWrite = WriteChecked;
  methods->xClose = CloseChecked;
  methods->xLock =
      methods->xUnlock = [](sqlite3_file* /*file*/, int /*level*/) { return SQLITE_OK; };
  file->pMethods = methods;
  RunSql(handle,
         "PRAGMA mmap_size = 0; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF;"
         "PRAGMA synchronous = OFF");
}

}  // namespace datanotes
