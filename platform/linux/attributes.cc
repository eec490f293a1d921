#include "platform/linux/attributes.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <optional>
#include <string>

namespace datanotes {
namespace {

// The errno of a call that has just returned `result`, unless it only was not allowed.
int DiskFault(int result) {
  return result != 0 && (errno == ENOSPC || errno == EDQUOT || errno == EIO) ? errno : 0;
}

// The answer of a call that takes a buffer, and that tells the size to bring if given none.
template <typename Call>
std::optional<std::string> SizedAnswer(Call call) {
  ssize_t size = call(nullptr, 0);
  if (size < 0) return std::nullopt;
  std::string answer(size, '\0');
  if (size > 0) size = call(answer.data(), answer.size());
  if (size < 0) return std::nullopt;
  answer.resize(size);
  return answer;
}

int CopyExtendedAttributes(int from, int to) {
  // The folder's default ACL could let in users whom the old file kept out.
  fremovexattr(to, "system.posix_acl_access");
  const std::string names = SizedAnswer([&](char* buffer, size_t size) {
                              return flistxattr(from, buffer, size);
                            }).value_or("");
  for (size_t at = 0; at < names.size(); at += std::strlen(&names[at]) + 1) {
    const char* name = &names[at];
    const auto value =
        SizedAnswer([&](char* buffer, size_t size) { return fgetxattr(from, name, buffer, size); });
    if (!value) continue;
    if (const int error = DiskFault(fsetxattr(to, name, value->data(), value->size(), 0))) {
      return error;
    }
  }
  return 0;
}

}  // namespace

int CopyAttributes(const Descriptor& from, const Descriptor& to) {
  struct stat status {};
  if (fstat(from.get(), &status) != 0) return errno;
  // Only root gives a file away, but anyone may keep a group that they are in.
  if (fchown(to.get(), status.st_uid, status.st_gid) != 0) {
    if (const int error = DiskFault(fchown(to.get(), static_cast<uid_t>(-1), status.st_gid))) {
      return error;
    }
  }
  if (const int error = CopyExtendedAttributes(from.get(), to.get())) return error;
  return DiskFault(fchmod(to.get(), status.st_mode & ALLPERMS));
}

}  // namespace datanotes
