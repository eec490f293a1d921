#pragma once

// The host may fork at any moment, on any thread. The child gets every descriptor and every locked
// mutex, but no other thread to close or unlock them.
namespace datanotes {

// Keeps a fork waiting for as long as it lives. Hold one while a note is open, or a child would
// count as that note's writer for life, and while SQLite runs. Nests. Its holder must neither wait
// for another thread nor call the host, whose forking thread may hold an interpreter's lock.
class NoFork {
 public:
  NoFork();
  ~NoFork();
  NoFork(const NoFork&) = delete;
  NoFork& operator=(const NoFork&) = delete;
};

// Tells whether it was made in this process, or came through a fork.
class ProcessMark {
 public:
  ProcessMark();
  bool inherited() const;

 private:
  int forks_;
};

}  // namespace datanotes
