#include "functions/file_facts.h"

#include "base/error.h"
#include "journal/links/resolve.h"

namespace datanotes {
namespace {

template <typename Look>
auto UnlessDenied(const Look& look) -> decltype(look()) {
  try {
    return look();
  } catch (const Error& error) {
    if (error.code() != Code::kDenied) throw;
    return std::nullopt;
  }
}

}  // namespace

FileFacts::FileFacts(Database& database) : files_(database.engine().files()) {
  if (const Draft* draft = database.draft()) committed_ = draft->start;
}

std::optional<std::string> FileFacts::PathOnDisk(const NoteRef& file) const {
  const auto was = committed_ ? committed_->Find(file.id()) : file;
  return was ? std::optional<std::string>(was->path()) : std::nullopt;
}

std::optional<Stamp> FileFacts::StampOf(const NoteRef& file) const {
  const auto path = PathOnDisk(file);
  if (file.header().has_text() || !path) return file.header().stamp;
  return UnlessDenied([&] {
    const FolderEntry entry = StatPath(files_, *path);
    return entry.type == FileType::kFile ? std::optional(entry.stamp) : std::nullopt;
  });
}

Value FileFacts::Created(const NoteRef& file) const {
  const auto path = PathOnDisk(file);
  if (!path) return FormatInstant(ModifiedAt(file));
  const auto birth = UnlessDenied([&] { return files_.Birth(*path); });
  return birth ? FormatInstant(*birth / kNanosecondsPerMillisecond) : Value();
}

}  // namespace datanotes
