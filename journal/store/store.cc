#include "journal/store/store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>
#include <tuple>
#include <utility>

#include "journal/sqlite/api.h"
#include "journal/store/connection.h"
#include "journal/store/statement.h"
#include "journal/store/texts/pack_cache.h"
#include "platform/await.h"

namespace datanotes {
namespace {

constexpr int64_t kApplicationId = 0x444E4F54;  // "DNOT".
constexpr int64_t kStoreFormat = 1;
constexpr const char* kStoreSchema =
#include "store_schema.inc"
    ;

// The log is folded into the file at this many pages. It then keeps its size, since syncing
// overwritten blocks is cheaper than syncing new ones, unless a large commit has stretched it.
constexpr int kWalPages = 500;

// Leaves the log empty, unless that would mean waiting for a reader.
void TruncateWal(sqlite3* handle) {
  const NoFork no_fork;
  sqlite3_wal_checkpoint_v2(handle, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
}

// A checkpoint that fails loses nothing, and the next commit tries again.
int AfterStoreCommit(void* /*context*/, sqlite3* handle, const char* /*schema*/, int pages) {
  if (pages >= 2 * kWalPages) {
    TruncateWal(handle);
  } else if (pages >= kWalPages) {
    sqlite3_wal_checkpoint(handle, nullptr);
  }
  return SQLITE_OK;
}

bool WalHasContent(const std::string& store_path) {
  std::error_code missing;
  return std::filesystem::file_size(store_path + "-wal", missing) > 0 && !missing;
}

}  // namespace

Store::Store(const std::string& path, Files* vault)
    : vault_(vault),
      connection_(std::make_unique<Connection>(path)),
      pack_cache_(std::make_unique<PackCache>()) {
  try {
    connection_->Run(
        "PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST");
    if (!CheckFormat()) Create();
  } catch (...) {
    if (WalHasContent(path)) connection_->CloseUntouched();
    throw;
  }
  sqlite3_wal_hook(connection_->handle(), AfterStoreCommit, nullptr);
}

Store::~Store() {
  if (process_.inherited()) {
    // The files are the parent's, and a thread that did not come along may have been at work.
    std::ignore = connection_.release();
    std::ignore = pack_cache_.release();
  } else if (damaged() && WalHasContent(connection_->path())) {
    connection_->CloseUntouched();
  }
}

std::shared_ptr<Store> Store::Open(const std::string& path, Files* vault) {
  // SQLite gives its other files the mode of this one.
  const int created =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (created >= 0) close(created);
  return std::shared_ptr<Store>(new Store(path, vault));
}

std::shared_ptr<Store> Store::InMemory() {
  return std::shared_ptr<Store>(new Store(":memory:", nullptr));
}

bool Store::IsOpening() { return IsOpeningPrivateConnection(); }

bool Store::CheckFormat() {
  bool exists = false;
  Read([&] {
    const auto application = QueryInteger(*this, "PRAGMA application_id");
    const int64_t format = QueryInteger(*this, "PRAGMA user_version").value_or(0);
    exists = application != 0 || format != 0 || QueryInteger(*this, "SELECT 1 FROM sqlite_schema");
    if (!exists) return;
    if (application != kApplicationId || format < 1) FailDamaged("it is not a Datanotes store");
    if (format > kStoreFormat) {
      throw StoreError(
          Code::kCorrupt,
          fmt::format(
              "the store '{}' has format {}, which is newer than this release's format {}, and has "
              "been left as it is; upgrade Datanotes",
              connection_->path(), format, kStoreFormat));
    }
  });
  return exists;
}

void Store::Create() {
  connection_->Run("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
  Write(Sync::kLater, [&] {
    if (CheckFormat()) return;  // Another process came first.
    connection_->Run(kStoreSchema);
    connection_->Run(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                 kApplicationId, kStoreFormat)
                         .c_str());
  });
}

void Store::RefuseInherited() const {
  if (process_.inherited()) {
    Fail(Code::kInvalid, "the store was opened before a fork; open the vault again");
  }
}

Store::Turn Store::Lock() {
  RefuseInherited();
  return AwaitMutex(mutex_);
}

PackCache& Store::pack_cache() {
  RefuseInherited();
  return *pack_cache_;
}

void Store::Transact(const std::function<void()>& body) {
  try {
    body();
    Execute(*this, "COMMIT");
  } catch (...) {
    connection_->RollBack();
    throw;
  }
}

void Store::Read(const std::function<void()>& body) {
  const Turn lock = Lock();
  if (connection_->InTransaction()) return body();
  Ensure(connection_->TryToBegin(Connection::For::kReading));
  Transact(body);
}

void Store::Write(Sync sync, const std::function<void()>& body,
                  std::chrono::milliseconds patience) {
  Turn lock;
  const auto begin = [&] {
    Turn attempt = Lock();
    if (damaged()) FailDamaged("an earlier reading failed");
    if (sync != sync_) {
      connection_->Run(sync == Sync::kNow ? "PRAGMA synchronous = FULL"
                                          : "PRAGMA synchronous = NORMAL");
      sync_ = sync;
    }
    if (connection_->TryToBegin(Connection::For::kWriting)) lock = std::move(attempt);
    return lock.owns_lock();
  };
  if (!Await(patience, begin)) connection_->FailLocked();
  try {
    Transact(body);
  } catch (...) {
    pack_cache_->Clear();  // The ids of the packs that were rolled back will be given out again.
    throw;
  }
}

void Store::SyncLog() {
  const auto lock = Lock();
  const NoFork no_fork;
  sqlite3_file* log = nullptr;
  connection_->Check(sqlite3_file_control(connection_->handle(), "main",
                                          SQLITE_FCNTL_JOURNAL_POINTER, static_cast<void*>(&log)));
  if (log == nullptr || log->pMethods == nullptr) return;
  if (log->pMethods->xSync(log, SQLITE_SYNC_NORMAL) != SQLITE_OK) {
    throw StoreError(Code::kIo,
                     fmt::format("cannot sync the store '{}'; check the disk and try again",
                                 connection_->path()));
  }
}

void Store::Shrink(std::chrono::milliseconds patience) {
  Write(
      Sync::kLater, [&] { connection_->Run("PRAGMA incremental_vacuum"); }, patience);
  const Turn lock = Lock();
  TruncateWal(connection_->handle());
}

bool Store::damaged() const { return connection_->damaged(); }

void Store::FailDamaged(std::string_view why) { connection_->FailDamaged(why); }

}  // namespace datanotes
