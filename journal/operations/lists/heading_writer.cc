// Writes to list_headings, and the links that follow them.

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "base/path.h"
#include "base/text.h"
#include "journal/links/resolve.h"
#include "journal/operations/lists/item_writer.h"
#include "journal/operations/lists/writers.h"
#include "vault/items/heading_edit.h"
#include "vault/note/front_matter.h"

namespace datanotes {
namespace {

HeadingEditor::Edit EditOfHeading(const HeadingEditor& editor, const ListWrite& write) {
  return editor.Update(IndexOfItem(write.rowid), write.Get("heading"), write.Get("section"));
}

class HeadingWriter final : public ItemWriter<HeadingEditor> {
 public:
  explicit HeadingWriter(const Snapshot& read)
      : ItemWriter(read, "headings", EditOfHeading), resolver_(read) {}

  // Any note may link to every heading.
  Load LoadOf(const ListWrite& write) override {
    const Load own = ItemWriter::LoadOf(write);
    if (write.ignores || !write.values.contains("heading")) return own;
    return {.bytes = std::max(own.bytes, size_t{8} << 10U)};
  }

 private:
  bool HasRenames(NoteId note) const {
    return std::ranges::any_of(EditsOfNote(note), [](const Edit& e) { return e.text.has_value(); });
  }

  void StageBystanders() override {
    links_.clear();
    std::set<std::string> names;
    for (const auto& [id, work] : staged()) {
      if (HasRenames(id)) names.insert(Fold(NoteNameOf(read().Find(id).value().path())));
    }
    renames_ = renames_ || !names.empty();
    for (const std::string& name : names) {
      for (const NoteRef& holder : read().LinkingTo(name)) {
        if (holder.header().has_text()) {
          Stage(holder.id());
        } else {
          RequireNoLinkToFollow(holder);
        }
      }
    }
  }

  void RequireNoLinkToFollow(const NoteRef& unreadable) {
    const std::string text = GuessText(read().Text(unreadable));
    if (CheckReadable(text, FindFences(text))) return;
    if (AboutNote(unreadable.path(), [&] { return FollowEdits(unreadable, text); }) == text) return;
    RefuseNote(unreadable.path(),
               "its links must follow the change, but " + unreadable.problems().at(0).message);
  }

  std::string FollowEdits(const NoteRef& note, std::string text) override {
    if (!renames_ || CheckReadable(text, FindFences(text))) return text;
    return ReheadLinks(note.path(), text, [&](const Link& link, std::string_view heading) {
      const auto target = resolver_.Resolve(note, link);
      const HeadingLinks* links = target ? LinksInto(*target) : nullptr;
      return links != nullptr ? links->Follow(heading) : std::nullopt;
    });
  }

  // Null if none of its headings is renamed.
  const HeadingLinks* LinksInto(const NoteRef& note) {
    const auto [links, fresh] = links_.try_emplace(note.id());
    if (fresh && HasRenames(note.id())) {
      links->second = Open(note).editor.LinksAfter(EditsOfNote(note.id()));
    }
    return links->second ? &*links->second : nullptr;
  }

  Resolver resolver_;
  bool renames_ = false;
  std::map<NoteId, std::optional<HeadingLinks>> links_;
};

}  // namespace

std::unique_ptr<ListWriter> MakeHeadingWriter(const Snapshot& read) {
  return std::make_unique<HeadingWriter>(read);
}

}  // namespace datanotes
