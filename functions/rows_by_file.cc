#include "functions/rows_by_file.h"

#include <string>

namespace datanotes {

std::vector<NoteRef> FilesToList(const Snapshot& snapshot, const Lookups& lookups) {
  if (const auto path = HintFor<std::string>(lookups, "path")) {
    const auto file = snapshot.AtPath(*path);
    return file ? std::vector{*file} : std::vector<NoteRef>();
  }
  const auto name = HintFor<std::string>(lookups, "name");
  return name ? snapshot.Named(*name) : snapshot.All();
}

}  // namespace datanotes
