#include "platform/shared_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>
#include <utility>

#include "base/path.h"

namespace datanotes {
namespace {

using Hold = SharedFile::Hold;

int FlagsOf(SharedFile::Opening opening) {
  if (opening == SharedFile::Opening::kRead) return O_RDONLY;
  return opening == SharedFile::Opening::kWrite ? O_RDWR : O_RDWR | O_CREAT | O_NOFOLLOW;
}

struct flock RangeOf(Hold hold, int64_t offset, int64_t length) {
  struct flock range {};
  range.l_type = F_UNLCK;
  if (hold == Hold::kShared) range.l_type = F_RDLCK;
  if (hold == Hold::kExclusive) range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  range.l_start = offset;
  range.l_len = length;
  return range;
}

}  // namespace

SharedFile::SharedFile(std::string path, Opening opening)
    : path_(std::move(path)), file_(path_, FlagsOf(opening)) {
  struct stat folder {};
  if (opening == Opening::kCreate && geteuid() == 0 &&
      stat(std::string(FolderOf(path_)).c_str(), &folder) == 0 && (folder.st_mode & S_ISVTX) == 0) {
    std::ignore = fchown(file_.get(), folder.st_uid, folder.st_gid);
  }
}

SharedFile::~SharedFile() {
  if (file_.get() < 0) return;
  for (const std::span<std::byte> mapping : mappings_) munmap(mapping.data(), mapping.size());
  // Not left to close: a child on its way to exec has run no fork handler, and has a copy.
  struct flock all = RangeOf(Hold::kNone, 0, 0);
  fcntl(file_.get(), F_OFD_SETLK, &all);
}

bool SharedFile::Lock(Hold hold, int64_t offset, int64_t length) {
  struct flock range = RangeOf(hold, offset, length);
  if (fcntl(file_.get(), F_OFD_SETLK, &range) == 0) return true;
  if (errno != EAGAIN && errno != EACCES && errno != EINTR) FailOnFile("lock", path_, errno);
  return false;
}

Hold SharedFile::HoldOfOthers(int64_t offset, int64_t length) const {
  struct flock range = RangeOf(Hold::kExclusive, offset, length);
  if (fcntl(file_.get(), F_OFD_GETLK, &range) != 0) FailOnFile("lock", path_, errno);
  if (range.l_type == F_UNLCK) return Hold::kNone;
  return range.l_type == F_RDLCK ? Hold::kShared : Hold::kExclusive;
}

void SharedFile::Empty() {
  if (TEMP_FAILURE_RETRY(ftruncate(file_.get(), 0)) != 0) FailOnFile("write", path_, errno);
}

std::byte* SharedFile::Map(int64_t offset, int64_t length, bool grows) {
  struct stat status {};
  if (fstat(file_.get(), &status) != 0) FailOnFile("read", path_, errno);
  const int64_t end = offset + length;
  if (status.st_size < end && !grows) return nullptr;
  // Real blocks, since memory that a full disk cannot back would raise SIGBUS.
  const std::string zeros(status.st_size < end ? end - status.st_size : 0, '\0');
  for (int64_t at = status.st_size; at < end;) {
    const ssize_t count = TEMP_FAILURE_RETRY(pwrite(file_.get(), zeros.data(), end - at, at));
    if (count < 0) FailOnFile("write", path_, errno);
    at += count;
  }

  const int64_t start = offset - offset % sysconf(_SC_PAGESIZE);
  mappings_.reserve(mappings_.size() + 1);
  const NoFork no_fork;
  void* memory = mmap(nullptr, end - start, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), start);
  if (memory == MAP_FAILED) FailOnFile("map", path_, errno);
  madvise(memory, end - start, MADV_DONTFORK);  // A mapping keeps the descriptor's locks alive.
  return &mappings_.emplace_back(static_cast<std::byte*>(memory), end - start)[offset - start];
}

}  // namespace datanotes
