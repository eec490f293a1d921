#include "journal/store/store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <system_error>
#include <thread>
#include <tuple>

#include "journal/store/connection.h"
#include "journal/store/pack_cache.h"
#include "journal/store/sqlite_api.h"
#include "journal/store/statement.h"
#include "vault/error.h"

namespace datanotes {
namespace {

constexpr int64_t kApplicationId = 0x444E4F54;  // "DNOT".
constexpr int64_t kStoreFormat = 1;
constexpr const char* kStoreSchema =
#include "store_schema.inc"
    ;

// Writers hold the store's lock, so only a webhook's cursor or a checkpoint is ever waited for.
constexpr std::chrono::milliseconds kStorePatience{30'000};

// The log is folded into the file at this many pages. It then keeps its size, since syncing
// overwritten blocks is cheaper than syncing new ones, unless a large commit has stretched it.
constexpr int kWalPages = 500;

// Connections that came through a fork. SQLite shares its record of held locks among a process's
// connections to a file, and a child holds none, so these must close before it opens another.
// Closing takes SQLite's mutexes, which is not safe in a fork handler.
struct Inherited {
  std::unique_ptr<Connection> connection;
  Inherited* next;
};
std::atomic<Inherited*> inherited_connections = nullptr;

void CloseInherited() {
  for (Inherited* rest = inherited_connections.exchange(nullptr); rest != nullptr;) {
    const std::unique_ptr<Inherited> first(rest);
    rest = first->next;
  }
}

// Leaves the log empty, unless that would mean waiting for a reader.
void TruncateWal(sqlite3* handle) {
  sqlite3_busy_timeout(handle, 0);
  sqlite3_wal_checkpoint_v2(handle, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_timeout(handle, kStorePatience.count());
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

// Of two processes that turn the log on at once, SQLite refuses one without waiting.
void TurnOnWal(Connection& connection) {
  const auto deadline = std::chrono::steady_clock::now() + kStorePatience;
  while (true) {
    const int result = sqlite3_exec(connection.handle(),
                                    "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL",
                                    nullptr, nullptr, nullptr);
    if (result != SQLITE_BUSY || std::chrono::steady_clock::now() > deadline) {
      connection.Check(result);
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

bool WalHasContent(const std::string& store_path) {
  std::error_code missing;
  return std::filesystem::file_size(store_path + "-wal", missing) > 0 && !missing;
}

}  // namespace

Store::Store(const std::string& path)
    : connection_(std::make_unique<Connection>(path)), pack_cache_(std::make_unique<PackCache>()) {
  sqlite3_busy_timeout(connection_->handle(), kStorePatience.count());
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
  if (damaged() && WalHasContent(connection_->path())) connection_->CloseUntouched();
}

std::shared_ptr<Store> Store::Open(const std::string& path) {
  CloseInherited();
  // SQLite gives its other files the mode of this one. An existing file must not be opened here:
  // closing any descriptor of it would drop the locks that SQLite holds in this process.
  const int created =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (created >= 0) close(created);
  return std::shared_ptr<Store>(new Store(path));
}

std::shared_ptr<Store> Store::InMemory() { return std::shared_ptr<Store>(new Store(":memory:")); }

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
      Fail(Code::kCorrupt,
           "the store '{}' has format {}, which is newer than this release's format {}, and has "
           "been left as it is; upgrade Datanotes",
           connection_->path(), format, kStoreFormat);
    }
  });
  return exists;
}

void Store::Create() {
  TurnOnWal(*connection_);
  Write(Sync::kLater, [&] {
    if (CheckFormat()) return;  // Another process came first.
    connection_->Run(kStoreSchema);
    connection_->Run(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                 kApplicationId, kStoreFormat)
                         .c_str());
  });
}

std::unique_lock<std::recursive_mutex> Store::Lock() {
  if (forked_) Fail(Code::kInvalid, "the store was opened before a fork; open the vault again");
  return std::unique_lock(mutex_);
}

void Store::Transact(std::string_view begin, const std::function<void()>& body) {
  Execute(*this, begin);
  try {
    body();
    Execute(*this, "COMMIT");
  } catch (...) {
    // After some failures SQLite has rolled back already, and this does nothing.
    sqlite3_exec(connection_->handle(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Store::Read(const std::function<void()>& body) {
  const auto lock = Lock();
  connection_->InTransaction() ? body() : Transact("BEGIN", body);
}

void Store::Write(Sync sync, const std::function<void()>& body) {
  const auto lock = Lock();
  if (damaged()) FailDamaged("an earlier reading failed");
  if (sync != sync_) {
    connection_->Run(sync == Sync::kNow ? "PRAGMA synchronous = FULL"
                                        : "PRAGMA synchronous = NORMAL");
    sync_ = sync;
  }
  try {
    Transact("BEGIN IMMEDIATE", body);
  } catch (...) {
    pack_cache_->Clear();  // The ids of the packs that were rolled back will be given out again.
    throw;
  }
}

void Store::SyncLog() {
  const auto lock = Lock();
  sqlite3_file* log = nullptr;
  connection_->Check(sqlite3_file_control(connection_->handle(), "main",
                                          SQLITE_FCNTL_JOURNAL_POINTER, static_cast<void*>(&log)));
  if (log == nullptr || log->pMethods == nullptr) return;
  if (log->pMethods->xSync(log, SQLITE_SYNC_NORMAL) != SQLITE_OK) {
    Fail(Code::kIo, "cannot sync the store '{}'; check the disk and try again",
         connection_->path());
  }
}

void Store::Shrink() {
  const auto lock = Lock();
  Write(Sync::kLater, [&] { connection_->Run("PRAGMA incremental_vacuum"); });
  TruncateWal(connection_->handle());
}

bool Store::damaged() const { return !forked_ && connection_->damaged(); }

void Store::FailDamaged(std::string_view why) { connection_->FailDamaged(why); }

void Store::BeforeFork() {
  if (!forked_) mutex_.lock();
}

void Store::AfterFork(bool in_child) {
  if (forked_) return;
  if (!in_child) {
    mutex_.unlock();
    return;
  }
  forked_ = true;
  connection_->CloseUntouched();
  inherited_connections = new Inherited{std::move(connection_), inherited_connections};
  // A thread that did not come through the fork may have been changing the cache.
  std::ignore = pack_cache_.release();
  pack_cache_ = std::make_unique<PackCache>();
}

}  // namespace datanotes
