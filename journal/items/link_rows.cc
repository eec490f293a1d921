#include "journal/items/link_rows.h"

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vault/items/written_links.h"

namespace datanotes {
namespace {

// A row's link column that leads into an archive is broken; prose may point there.
Cell TargetPathOf(Resolver& resolver, const NoteRef& file, const Link& link) {
  const Snapshot& snapshot = resolver.snapshot();
  const auto target = resolver.Resolve(file, link);
  if (!target || (file.table() != kNoTable && IsArchived(snapshot, *target) &&
                  ColumnOf(snapshot, file, link) != nullptr)) {
    return {};
  }
  return target->path();
}

void AddLink(Resolver& resolver, const NoteRef& file, const Link& link, ItemCells& cells) {
  cells.Add({cells.Keep(TextUnlessEmpty(link.property)), cells.Keep(link.target),
             TargetPathOf(resolver, file, link)});
}

}  // namespace

void ExtractLinks(Resolver& resolver, const NoteRef& file, ItemCells& cells) {
  for (const Link& link : file.links()) AddLink(resolver, file, link, cells);
}

void ExtractLinksInFull(Resolver& resolver, const NoteRef& file, ItemCells& cells) {
  const std::vector<Link> links = file.links();
  if (links.empty()) return;
  // The snapshot lists the links of a repeated key together, so the order may differ.
  std::multimap<std::pair<bool, std::string>, WrittenLink> written;
  if (file.header().has_text()) {
    for (WrittenLink& one : FindWrittenLinks(file.path(), resolver.snapshot().Text(file))) {
      auto key = std::pair(one.link.property.empty(), one.link.target);
      written.emplace(std::move(key), std::move(one));
    }
  }
  for (const Link& link : links) {
    AddLink(resolver, file, link, cells);
    const std::pair key(link.property.empty(), link.target);
    const auto first = written.lower_bound(key);
    if (first == written.end() || first->first != key) {
      cells.Add({Cell(), Cell(), Cell(), Cell()});
      continue;
    }
    const WrittenLink& one = first->second;
    cells.Add({int64_t{one.line}, cells.Keep(TextUnlessEmpty(one.heading)),
               cells.Keep(TextUnlessEmpty(one.alias)), int64_t{one.embed ? 1 : 0}});
    written.erase(first);
  }
}

}  // namespace datanotes
