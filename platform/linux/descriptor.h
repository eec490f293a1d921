#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <utility>

// The system calls that the files of this folder share.
namespace datanotes {

// Owns a file descriptor, or else remembers why there is none.
class Descriptor {
 public:
  // Takes what a call such as open has just returned, and with -1 its errno.
  explicit Descriptor(int result) : number_(result), error_(result < 0 ? errno : 0) {}
  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)), error_(other.error_) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int error() const { return error_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_;
  int error_;
};

// Opens `path` below the folder `root`, however long it is, through no symlink and without waiting
// for a pipe's other end.
Descriptor OpenBeneath(const Descriptor& root, const std::string& path, int flags, mode_t mode = 0);

// What is at `path` below `root`, be it a symlink. All is 0 if that cannot be told.
struct stat StatusAt(const Descriptor& root, const std::string& path);

// A short path that leads to `file` wherever it has moved.
std::string PathOfDescriptor(const Descriptor& file);

// Whether `error` says that the path leads to nothing that we would open.
bool IsAbsent(int error);

// Throws the Error for "cannot `verb` `path`" and the errno `error`.
[[noreturn]] void FailOnFile(std::string_view verb, std::string_view path, int error);

// Whether the file system can change without this kernel knowing: a network one, or FUSE.
bool IsRemote(const Descriptor& file);

enum class Writers { kNone, kSome, kUnknown };

// Whether any process has `path` open for writing. The kernel tells only the file's owner.
Writers FindWriters(const Descriptor& root, const std::string& path);

// Whether some process has `file` open to write at a place past its start, and not at whatever is
// its end by then. Slow, and blind to the processes that this user may not inspect.
bool HasPlacedWriter(const Descriptor& file);

}  // namespace datanotes
