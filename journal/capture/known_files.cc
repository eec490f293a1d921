#include "journal/capture/known_files.h"

#include <atomic>
#include <bit>

#include "base/link_files.h"
#include "base/path.h"
#include "base/text.h"

namespace datanotes {
namespace {

constexpr uint64_t kUnknownLook = 0;
constexpr uint64_t kAttachmentLook = 1;

uint64_t DigestOfPath(std::string_view folder, std::string_view name) {
  return Digest(name, Digest(folder));
}

uint64_t LookOfStamp(const Stamp& stamp) {
  return Digest({reinterpret_cast<const char*>(&stamp), sizeof stamp});
}

uint64_t KnownLook(const NoteHeader& known) {
  if (known.kind == NoteKind::kAttachment && !known.has_text()) {
    return known.stamp != Stamp() ? kAttachmentLook : kUnknownLook;
  }
  return known.trusted != 0 ? LookOfStamp(known.stamp) : kUnknownLook;
}

bool HasLook(const FolderEntry& entry, uint64_t look) {
  return entry.type == FileType::kFile &&
         ((look == kAttachmentLook && !LinkFileAt(entry.name)) || look == LookOfStamp(entry.stamp));
}

}  // namespace

bool LooksAsKnown(const NoteHeader& known, const FolderEntry& entry) {
  return HasLook(entry, KnownLook(known));
}

KnownFiles::KnownFiles(const Snapshot& snapshot,
                       const std::function<bool(std::string_view)>& expected)
    : snapshot_(snapshot) {
  members_.reserve(snapshot.size());
  snapshot.ForEach([&](const NoteRef& note) {
    const std::string_view path = note.path();
    if (!expected(path)) return;
    members_.push_back({DigestOfPath(FolderOf(path), FileNameOf(path)), KnownLook(note.header()),
                        note.id(), false});
  });
  table_.resize(std::bit_ceil(members_.size() * 2 + 1));
  for (uint32_t i = 0; i < members_.size(); ++i) {
    size_t place = members_[i].path;
    while (table_[place &= table_.size() - 1] != 0) ++place;
    table_[place] = i + 1;
  }
}

KnownFiles::Member* KnownFiles::Find(std::string_view folder, std::string_view name) {
  const uint64_t path = DigestOfPath(folder, name);
  for (size_t place = path; table_[place &= table_.size() - 1] != 0; ++place) {
    Member& member = members_[table_[place] - 1];
    if (member.path == path) return &member;
  }
  return nullptr;
}

void KnownFiles::Distrust(std::string_view path) {
  if (Member* member = Find(FolderOf(path), FileNameOf(path))) member->look = kUnknownLook;
}

bool KnownFiles::Confirm(std::string_view folder, const FolderEntry& entry) {
  Member* member = Find(folder, entry.name);
  if (member == nullptr || !HasLook(entry, member->look)) return false;
  // A folder that changes while it is listed may give a name twice.
  std::atomic_ref(member->present).store(true, std::memory_order_relaxed);
  return true;
}

void KnownFiles::Meet(std::string_view folder, std::string_view name) {
  if (Member* member = Find(folder, name)) member->present = true;
}

std::vector<std::string> KnownFiles::Absent() const {
  std::vector<std::string> paths;
  for (const Member& member : members_) {
    if (!member.present) paths.emplace_back(snapshot_.Find(member.note).value().path());
  }
  return paths;
}

}  // namespace datanotes
