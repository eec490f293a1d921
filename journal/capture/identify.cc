#include "journal/capture/identify.h"

#include <fmt/format.h>

#include <array>
#include <string>
#include <unordered_map>

#include "vault/text.h"

namespace datanotes {
namespace {

// What may show two files to be one note.
struct Marks {
  std::string id;  // With its table; empty if it has none.
  std::string text;
  std::string path;
};

Marks MarksOf(const Catalog& catalog, const NoteHeader& header, const Row& row) {
  Marks marks{.path = std::string(row.path())};
  const Table* table = catalog.Find(header.table);
  if (table != nullptr && table->id_column && !IsNull(row.cell(*table->id_column))) {
    marks.id = fmt::format("{} {}", header.table, ToText(row.cell(*table->id_column)));
  }
  if (header.kind == NoteKind::kNote && header.digest != Digest("")) {
    marks.text = std::to_string(header.digest);
  }
  return marks;
}

// From the surest to the weakest. An empty clue matches nothing.
constexpr auto kClues = std::to_array<std::string (*)(const Marks&)>({
    [](const Marks& marks) { return marks.id.empty() ? "" : marks.id + '\0' + marks.path; },
    [](const Marks& marks) { return marks.id; },
    [](const Marks& marks) { return marks.text; },
    [](const Marks& marks) { return marks.path; },
    [](const Marks& marks) { return Fold(marks.path); },
});

}  // namespace

std::vector<NoteRef> Identify(const Snapshot& snapshot, std::span<const NoteRef> departed,
                              const Catalog& catalog,
                              std::span<const std::shared_ptr<Record>> arrived) {
  if (departed.empty()) return {};
  std::vector<Marks> old_marks;
  for (const NoteRef& note : departed) {
    old_marks.push_back(MarksOf(snapshot.catalog(), note.header(), note));
  }
  std::vector<Marks> new_marks;
  for (const auto& record : arrived) {
    new_marks.push_back(MarksOf(catalog, *record, LooseRow(record->path, record->cells)));
  }

  std::vector<bool> found(departed.size());
  for (const auto clue_of : kClues) {
    std::unordered_map<std::string, std::vector<size_t>> waiting;
    for (size_t i = departed.size(); i-- > 0;) {
      if (!found[i]) waiting[clue_of(old_marks[i])].push_back(i);
    }
    waiting.erase("");
    for (size_t i = 0; i < arrived.size() && !waiting.empty(); ++i) {
      const auto match =
          arrived[i]->note == 0 ? waiting.find(clue_of(new_marks[i])) : waiting.end();
      if (match == waiting.end() || match->second.empty()) continue;
      const NoteHeader& old = departed[match->second.back()].header();
      found[match->second.back()] = true;
      match->second.pop_back();
      arrived[i]->note = old.note;
      if (arrived[i]->text) {
        arrived[i]->front = old.front;
        arrived[i]->body = old.body;
      }
    }
  }
  std::vector<NoteRef> gone;
  for (size_t i = 0; i < departed.size(); ++i) {
    if (!found[i]) gone.push_back(departed[i]);
  }
  return gone;
}

}  // namespace datanotes
