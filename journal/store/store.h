#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace datanotes {

class Connection;
class PackCache;

// One connection to a store. The other headers of this folder read and write through it, and no
// other folder holds SQL for it. Thread-safe: each call, and each whole Read or Write, runs alone.
// Failures throw Error, naming the file; damage is kCorrupt.
class Store {
 public:
  // Creates the file if it is missing. One that is damaged or of a newer format is left untouched.
  static std::shared_ptr<Store> Open(const std::string& path);
  // Stands in for a store that cannot be used, so that present rows still read.
  static std::shared_ptr<Store> InMemory();
  // Whether this thread is opening a store, and so must not have the extension loaded into it.
  static bool IsOpening();

  ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  // Runs `body` on one state of the store, whatever other processes write meanwhile. Nests, in a
  // Write too. Other threads wait for it, so `body` must not wait for one that uses the store.
  void Read(const std::function<void()>& body);

  enum class Sync : bool { kLater, kNow };
  // Runs `body` as one transaction, which is rolled back if it throws.
  void Write(Sync sync, const std::function<void()>& body);

  // Makes durable whatever any process has written. It takes no room on the disk.
  void SyncLog();

  // Gives the space of deleted rows back to the file system. Call it outside Read and Write.
  void Shrink();

  // Whether any call has found damage. Such a store takes no more writes.
  bool damaged() const;
  [[noreturn]] void FailDamaged(std::string_view why);

  PackCache& pack_cache() { return *pack_cache_; }

  // Around a fork: no call runs between the two. In the child, AfterFork lets go of the file
  // without touching it, and every later call throws.
  void BeforeFork();
  void AfterFork(bool in_child);

 private:
  friend class Statement;

  explicit Store(const std::string& path);
  std::unique_lock<std::recursive_mutex> Lock();
  void Transact(std::string_view begin, const std::function<void()>& body);
  // False if the file is still empty.
  bool CheckFormat();
  void Create();

  std::recursive_mutex mutex_;
  std::unique_ptr<Connection> connection_;
  std::unique_ptr<PackCache> pack_cache_;
  std::atomic<bool> forked_ = false;
  Sync sync_ = Sync::kLater;  // As the connection is set.
};

}  // namespace datanotes
