#include "journal/shared_vault.h"

#include <map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "platform/env.h"

namespace datanotes {
namespace {

std::string CanonicalFolder(const std::string& path) {
  std::error_code error;
  std::string folder = env().RealPath(ExpandUserFolder(path), error);
  if (!error &&
      (path.find('\0') != std::string::npos || env().Stat(folder).type != FileType::kFolder)) {
    error = std::make_error_code(std::errc::not_a_directory);
  }
  if (error) {
    Fail(Code::kInvalid, "cannot open the vault '{}': {}; give the path of an existing folder",
         path, error.message());
  }
  return folder;
}

}  // namespace

struct SharedVault::Registry {
  Mutex mutex;
  // By the folder itself, since another may take its path.
  std::map<std::pair<uint64_t, uint64_t>, std::weak_ptr<SharedVault>> vaults GUARDED_BY(mutex);
  std::vector<std::shared_ptr<SharedVault>> forking GUARDED_BY(mutex);
  // Never destroyed: their threads and locks are the parent's.
  std::vector<std::shared_ptr<SharedVault>> inherited GUARDED_BY(mutex);

  std::vector<std::shared_ptr<SharedVault>> Living() REQUIRES(mutex) {
    std::vector<std::shared_ptr<SharedVault>> living;
    std::erase_if(vaults, [&](const auto& entry) {
      auto vault = entry.second.lock();
      if (vault) living.push_back(vault);
      return !vault;
    });
    return living;
  }

  // The mutex is held from this to the next.
  void BeforeFork() THREAD_SAFETY(no_thread_safety_analysis) {
    mutex.lock();
    forking = Living();
  }

  void AfterFork(bool in_child) THREAD_SAFETY(no_thread_safety_analysis) {
    const auto held = std::exchange(forking, {});
    if (in_child) {
      inherited.insert(inherited.end(), held.begin(), held.end());
      vaults.clear();
    }
    mutex.unlock();
  }

  // A host need not close its connections, and no thread of ours may run while libraries unload.
  void AtExit() {
    const MutexLock lock(mutex);
    for (const auto& vault : Living()) {
      const MutexLock vault_lock(vault->mutex_);
      if (vault->delivery_) vault->delivery_->Stop();
      vault->engine_->StopWatching();
    }
  }
};

SharedVault::Registry& SharedVault::registry() {
  // Never destroyed, since a connection may close after the static objects are gone.
  static Registry* const registry = [] {
    env().OnFork([] { SharedVault::registry().BeforeFork(); },
                 [] { SharedVault::registry().AfterFork(false); },
                 [] { SharedVault::registry().AfterFork(true); });
    env().OnExit([] { SharedVault::registry().AtExit(); });
    return new Registry;
  }();
  return *registry;
}

std::shared_ptr<SharedVault> SharedVault::At(const std::string& path, bool threads) {
  const std::string root = CanonicalFolder(path);
  const auto key = env().Stat(root).file;
  MutexLock lock(registry().mutex);
  if (auto open = registry().vaults[key].lock()) return open;
  // Opening may wait for another process, which no other thread and no fork should.
  lock.Unlock();
  auto opened = std::make_shared<SharedVault>(root, threads);
  lock.Relock();
  auto first = registry().vaults[key].lock();
  if (!first) registry().vaults[key] = first = opened;
  lock.Unlock();
  return first;
}

SharedVault::SharedVault(const std::string& root, bool threads)
    : engine_(std::make_shared<Engine>(root)),
      search_index_(engine_->files(), threads),
      threads_(threads) {
  if (threads_) engine_->StartWatching();
}

void SharedVault::Deliver() {
  const MutexLock lock(mutex_);
  if (delivery_) {
    delivery_->Wake();
  } else if (threads_) {
    delivery_ = std::make_unique<Delivery>(engine_);
  }
}

}  // namespace datanotes
