#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/progress.h"
#include "journal/items/extractor.h"
#include "journal/operations/cells.h"
#include "journal/operations/lists/list_writer.h"
#include "vault/items/content.h"

namespace datanotes {

// The note whose item a write is about.
NoteRef NoteOfWrite(const Snapshot& read, const ListWrite& write);

// Gives a note the text `after`, which was made from `before`. Whatever else the statement has
// changed in it since, such as its id or a mirrored link, stays. `only_links` spares it what
// follows from a write to a row.
void CarryOver(Edits& edits, NoteId note, const std::string& before, std::string after,
               bool only_links);

// Writes the items of one kind, through an editor of vault/items/. A note's new text is always made
// from the one that the statement read and all of its edits so far, so that no place ever shifts,
// and the order of the rows does not matter.
template <typename Editor>
class ItemWriter : public ListWriter {
 public:
  using Edit = typename Editor::Edit;
  using Translate = Edit (*)(const Editor& editor, const ListWrite& write);

  ItemWriter(Snapshot read, std::string items, Translate translate)
      : read_(std::move(read)), items_(std::move(items)), translate_(translate) {}

  Load LoadOf(const ListWrite& write) override {
    const NoteRef note = NoteOfWrite(read_, write);
    return {note.id(), Open(note).text.size() + kBytesOfWrite};
  }

  void Check(Edits& /*edits*/, const ListWrite& write) override { EditOf(write); }

  Operation Apply(Edits& edits, std::span<const ListWrite> writes) override {
    staged_.clear();
    for (const ListWrite& write : writes) {
      CheckInterrupt();
      Edit edit = EditOf(write);
      Stage(NoteOfWrite(read_, write).id()).edits.push_back(std::move(edit));
    }
    StageBystanders();
    for (auto& entry : staged_) {
      const NoteId id = entry.first;
      Work& work = entry.second;
      CheckInterrupt();
      const NoteRef note = read_.Find(id).value();
      std::string text = AboutNote(note.path(), [&] {
        return FollowEdits(
            note, work.edits.empty() ? read_.Text(note) : Open(note).editor.Apply(work.edits));
      });
      CarryOver(edits, id, work.text ? *work.text : read_.Text(note), text, work.edits.empty());
      work.text = std::move(text);
    }
    const RowChange change = writes.front().change;
    const char* verb = change == RowChange::kUpdate ? "update " : "delete ";
    return {.op = "update_row", .summary = (change == RowChange::kInsert ? "add " : verb) + items_};
  }

  void Keep() override {
    for (auto& [id, work] : staged_) kept_[id] = std::move(work);
  }

 protected:
  // What the statement does to one note.
  struct Work {
    std::vector<Edit> edits;
    std::optional<std::string> text;  // As they last made it.
  };
  struct OpenNote {
    explicit OpenNote(std::string read) : text(std::move(read)), content(text), editor(content) {}

    std::string text;
    Content content;
    Editor editor;
  };

  // For a kind that other notes refer to: stages those, and gives any staged note its last changes.
  virtual void StageBystanders() {}
  virtual std::string FollowEdits(const NoteRef& /*note*/, std::string text) { return text; }

  const Snapshot& read() const { return read_; }
  const std::map<NoteId, Work>& staged() const { return staged_; }

  Work& Stage(NoteId note) {
    const auto [work, fresh] = staged_.try_emplace(note);
    if (const auto kept = kept_.find(note); fresh && kept != kept_.end()) {
      work->second = kept->second;
    }
    return work->second;
  }

  std::span<const Edit> EditsOfNote(NoteId note) const {
    if (const auto work = staged_.find(note); work != staged_.end()) return work->second.edits;
    const auto work = kept_.find(note);
    return work != kept_.end() ? work->second.edits : std::span<const Edit>();
  }

  // As it was read. Valid until the next call. Only one that is asked for by turns stays parsed.
  const OpenNote& Open(const NoteRef& note) {
    constexpr size_t kMostParses = 3;
    if (last_ != note.id() && parses_[last_] < kMostParses) open_.erase(last_);
    last_ = note.id();
    std::unique_ptr<OpenNote>& open = open_[last_];
    if (!open) {
      open = std::make_unique<OpenNote>(WritableText(read_, note));
      ++parses_[last_];
    }
    return *open;
  }

 private:
  // So that the edits of a small note are not copied without end either.
  static constexpr size_t kBytesOfWrite = 1024;

  Edit EditOf(const ListWrite& write) {
    const NoteRef note = NoteOfWrite(read_, write);
    const Editor& editor = Open(note).editor;
    return AboutNote(note.path(), [&] { return translate_(editor, write); });
  }

  Snapshot read_;
  std::string items_;
  Translate translate_;
  std::unordered_map<NoteId, Work> kept_;
  std::map<NoteId, Work> staged_;
  std::unordered_map<NoteId, std::unique_ptr<OpenNote>> open_;
  std::unordered_map<NoteId, size_t> parses_;
  NoteId last_ = 0;
};

}  // namespace datanotes
