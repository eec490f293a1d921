#include "functions/rows_by_file.h"

#include <string>

#include "base/path.h"

namespace datanotes {

std::vector<NoteRef> FilesToList(const Snapshot& snapshot, const Lookups& lookups) {
  if (lookups.empty()) return snapshot.All();
  const auto path = lookups.find("path");
  const auto& [column, value] = path != lookups.end() ? *path : *lookups.begin();
  const std::string text = ToText(Borrow(value));
  if (column == "path") {
    const auto file = snapshot.AtPath(text);
    return file ? std::vector{*file} : std::vector<NoteRef>();
  }
  return column == "name" ? snapshot.Named(text) : snapshot.LinkingTo(NoteNameOf(text));
}

}  // namespace datanotes
