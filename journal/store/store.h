#pragma once

#include <functional>
#include <memory>
#include <string>

namespace datanotes {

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

  // Runs `body` on one state of the store, whatever other processes write meanwhile. Nests.
  void Read(const std::function<void()>& body);

  enum class Sync : bool { kLater, kNow };
  // Runs `body` as one transaction, which is rolled back if it throws.
  void Write(Sync sync, const std::function<void()>& body);

  // Whether any call has found damage.
  bool damaged() const;

  // Around a fork: no call runs between the two. In the child, AfterFork lets go of the file
  // without touching it, and every later call throws.
  void BeforeFork();
  void AfterFork(bool in_child);
};

}  // namespace datanotes
