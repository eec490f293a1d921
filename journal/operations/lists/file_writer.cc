// Writes to list_files.

#include <map>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "journal/operations/lists/writers.h"
#include "journal/operations/move_files.h"
#include "journal/operations/row_write.h"

namespace datanotes {
namespace {

// All of a statement's moves are made as one, from the state that it read. So a link between two
// files that move together is not rewritten there and back.
class FileWriter final : public ListWriter {
 public:
  explicit FileWriter(Snapshot read) : read_(std::move(read)) {}

  // Any note may link to every file.
  Load LoadOf(const ListWrite& write) override {
    return {.bytes = write.ignores ? 0 : size_t{16} << 10U};
  }

  void Check(Edits& edits, const ListWrite& write) override {
    const NoteRef file = FileOf(write);
    const std::string path = PathOf(write);
    const auto occupant = edits.now().AtPath(path);
    if (!occupant || !leaving_.contains(occupant->id())) {
      AboutNote(file.path(), [&] { return edits.PathForMove(file, path); });
    }
    if (!promised_.insert(Fold(path)).second) {
      RefuseNote(file.path(),
                 fmt::format("the path '{}' is taken by another file of this statement", path));
    }
    if (path != file.path()) leaving_.insert(file.id());
  }

  Operation Apply(Edits& edits, std::span<const ListWrite> writes) override {
    constexpr size_t kMostRedone = 16;
    staged_.clear();
    for (const ListWrite& write : writes) staged_[FileOf(write).id()] = PathOf(write);
    std::map<NoteId, std::string> paths = staged_;
    // Under OR IGNORE each row must be tried as it comes. Of many, only the last redoes them all.
    if (!writes.back().ignores || !writes.back().more_follow || kept_.size() < kMostRedone) {
      paths.insert(kept_.begin(), kept_.end());
      edits.GoBackTo(read_);
    }
    std::vector<Move> moves;
    for (const auto& [file, path] : paths) {
      if (edits.now().Find(file).value().path() != path) moves.push_back({file, path});
    }
    MoveFiles(edits, moves);
    return {.op = kMoveFiles, .summary = "move files"};
  }

  void Keep() override {
    for (auto& [file, path] : staged_) kept_[file] = std::move(path);
  }

 private:
  NoteRef FileOf(const ListWrite& write) const {
    return read_.Find(static_cast<NoteId>(write.rowid)).value();
  }

  std::string PathOf(const ListWrite& write) const {
    const std::string_view old = FileOf(write).path();
    const auto given = write.Get("path");
    if (!given || ToText(Borrow(*given)) == old) return std::string(old);
    return AboutNote(old, [&] { return GivenFilePath(Borrow(*given), old); });
  }

  Snapshot read_;
  std::map<NoteId, std::string> kept_;
  std::map<NoteId, std::string> staged_;
  // By the writes that were only checked.
  std::unordered_set<NoteId> leaving_;
  std::unordered_set<std::string> promised_;
};

}  // namespace

std::unique_ptr<ListWriter> MakeFileWriter(const Snapshot& read) {
  return std::make_unique<FileWriter>(read);
}

}  // namespace datanotes
