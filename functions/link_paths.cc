// From a link to a path, and back.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "functions/families.h"
#include "journal/links/link_text.h"
#include "journal/links/resolve.h"
#include "vault/note/scalar.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

// The link that `text` is, in any notation, or else one with that target.
Link LinkIn(std::string_view text) {
  if (text.starts_with("[\"") && Json::accept(text)) {
    Fail(Code::kInvalid, "{} is a list; give each of its links, as the `value` of json_each",
         QuotedExcerpt(text));
  }
  if (const auto parts = ParseWikilink(text)) return {.target = std::string(parts->target)};
  if (text.starts_with('[') || text.starts_with("![")) {
    const std::vector<Link> links = FindLinks({.body = text});
    if (links.size() == 1) return links.front();
  }
  return {.target = std::string(text)};
}

// Shared notes tell a guest of no other files than those that they link to.
bool IsKnownTo(Session& session, const Snapshot& snapshot, const NoteRef& file) {
  return !session.is_guest() || file.kind() == NoteKind::kNote ||
         file.kind() == NoteKind::kUnreadable ||
         SnapshotNeighbours(snapshot).BacklinkCount(file.path()) > 0;
}

Value PathOfLink(Session& session, const Arguments& arguments) {
  const std::string text(Trim(ToText(arguments.Get("link"))));
  if (text.empty() || FindInvalidUtf8(text) != std::string::npos) return {};
  const Link link = LinkIn(text);
  const std::string from = ToText(arguments.Get("from_path"));
  Resolver resolver(session.database().ReadNotes());
  const Snapshot& snapshot = resolver.snapshot();

  // In a column of that note, the link prefers a row of its `ref`, and is broken if it leads into
  // an archive.
  const Column* column = nullptr;
  const auto holder = from.empty() ? std::nullopt : snapshot.AtPath(from);
  if (holder && holder->table() != kNoTable) {
    for (const Link& held : holder->links(NoteNameOf(link.target))) {
      if (column == nullptr && held.target == link.target)
        column = ColumnOf(snapshot, *holder, held);
    }
  }
  const auto file =
      resolver.Resolve(from, link.target, column != nullptr ? column->ref : nullptr, link.kind);
  if (!file || !IsKnownTo(session, snapshot, *file)) return {};
  if (column != nullptr && IsArchived(snapshot, *file)) return {};
  return std::string(file->path());
}

Value LinkToPath(Session& session, const Arguments& arguments) {
  if (!arguments.Has("path")) return {};
  const std::string path = SafePath(arguments.Text("path"));
  Resolver resolver(session.database().ReadNotes());
  auto file = resolver.snapshot().AtPath(path);
  if (!file) file = resolver.snapshot().AtPath(path + ".md");
  if (file && IsKnownTo(session, resolver.snapshot(), *file)) {
    return NewLink(resolver, session.database().engine().files(), *file);
  }

  std::string link = "[[" + std::string(WithoutMd(path)) + "]]";
  const auto parts = ParseWikilink(link);
  if (!parts || parts->target != WithoutMd(path)) {
    Fail(Code::kInvalid, "no link could name '{}'; give a file's path, without # | [[ or ]]", path);
  }
  return link;
}

}  // namespace

void AddLinkPathFunctions(Functions& functions) {
  functions.scalars.push_back(
      {.declaration = {.name = "link_path",
                       .required = {"link"},
                       .optional = {"from_path"},
                       .summary = "The path of the file that a link names from the note at "
                                  "`from_path`, or from the top; NULL if the link is broken.",
                       .example = "SELECT link_path('[[Nosferatu|the first]]')"},
       .share = Share::kNotes,
       .call = PathOfLink});
  functions.scalars.push_back(
      {.declaration = {.name = "link_to",
                       .required = {"path"},
                       .summary = "A link that names the file at this path from any note.",
                       .example = "SELECT link_to(path) FROM film WHERE title = 'Nosferatu'"},
       .share = Share::kNotes,
       .call = LinkToPath});
}

}  // namespace datanotes
