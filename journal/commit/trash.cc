#include "journal/commit/trash.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "vault/note/file_name.h"

namespace datanotes {
namespace {

// Leaves room for a number and an extension.
constexpr size_t kMostTrashStemBytes = kMaxFileNameBytes - 15;

std::string NumberedInTrash(std::string_view path, size_t number) {
  const std::string_view name = FileNameOf(path);
  if (number == 1) return JoinPath(kTrashFolder, name);
  const std::string_view stem = WithoutMd(name);
  return fmt::format("{}/{} {}{}", kTrashFolder, CutUtf8(stem, kMostTrashStemBytes), number,
                     name.substr(stem.size()));
}

// The paths in the trash, by each stem that the note may have had.
class TrashListing {
 public:
  explicit TrashListing(Files& files) {
    for (const FolderEntry& entry : files.List(kTrashFolder).value_or(std::vector<FolderEntry>())) {
      if (entry.type != FileType::kFile) continue;
      const std::string path = JoinPath(kTrashFolder, entry.name);
      const std::string_view stem = WithoutMd(entry.name);
      by_stem_[KeyOf(stem)].push_back(path);
      const size_t space = stem.rfind(' ');
      if (space < kMostTrashStemBytes + 1 && ParseWhole<size_t>(stem.substr(space + 1))) {
        by_stem_[KeyOf(stem.substr(0, space))].push_back(path);
      }
    }
  }

  // Each only once.
  std::vector<std::string> TakeNamesakes(std::string_view path) {
    return std::exchange(by_stem_[KeyOf(NoteNameOf(path))], {});
  }

 private:
  static std::string KeyOf(std::string_view stem) {
    return Fold(CutUtf8(stem, kMostTrashStemBytes));
  }

  std::unordered_map<std::string, std::vector<std::string>> by_stem_;
};

// What cannot be read stays in the trash, and the note is made from the store's text.
template <typename Read>
auto UnlessClosed(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error& error) {
    if (error.code() != Code::kDenied && error.code() != Code::kTooBig) throw;
    return std::nullopt;
  }
}

}  // namespace

void ChooseTrashNames(Files& files, Plan& plan) {
  std::unordered_map<std::string, size_t> numbers;  // The last that was tried, by name.
  std::unordered_set<std::string> chosen;
  for (FileStep& step : plan.steps) {
    if (!step.trashes()) continue;
    size_t& number = numbers[Fold(FileNameOf(step.from))];
    do {
      CheckInterrupt();
      step.to = NumberedInTrash(step.from, ++number);
    } while (!chosen.insert(Fold(step.to)).second ||
             StatPath(files, step.to).type != FileType::kMissing);
  }
  if (chosen.empty()) return;
  const FileType type = StatPath(files, kTrashFolder).type;
  if (type == FileType::kFolder || type == FileType::kMissing) return;
  Fail(Code::kConstraint, "'{}' is no folder, so no note can be put there; rename or remove it",
       kTrashFolder);
}

void TakeFromTrash(Files& files, Plan& plan, NoteId last_identity) {
  const auto revives = [&](const FileStep& step) {
    return step.from.empty() && step.note != 0 && step.note <= last_identity;
  };
  if (std::ranges::none_of(plan.steps, revives) || files.IsWriteProtected(kTrashFolder)) return;
  auto listing = UnlessClosed([&] { return TrashListing(files); });
  if (!listing) return;
  std::multimap<std::pair<std::string, uint64_t>, std::string> copies;  // By name and digest.
  std::unordered_set<std::string> taken;
  for (FileStep& step : plan.steps) {
    if (!revives(step)) continue;
    const std::string name = Fold(NoteNameOf(step.to));
    for (const std::string& path : listing->TakeNamesakes(step.to)) {
      CheckInterrupt();
      const auto file = UnlessClosed([&] { return files.Read(path, kMaxNoteBytes); });
      if (!file || !*file || files.IsWriteProtected(path)) continue;
      copies.emplace(std::pair(name, Digest((*file)->bytes)), path);
    }
    const auto copy = copies.extract({name, step.new_digest});
    if (!copy || !taken.insert(copy.mapped()).second) continue;
    step.from = copy.mapped();
    step.old_digest = step.new_digest;
  }
}

std::vector<std::string> TrashedNamesakes(Files& files, std::string_view path) {
  return TrashListing(files).TakeNamesakes(path);
}

}  // namespace datanotes
