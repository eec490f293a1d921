#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "journal/links/resolve.h"
#include "platform/files.h"

// How a link is spelled so that it names a given file, to us, to an editor that knows nothing of
// `ref`, and to a browser, for which a URL is relative. Each refuses a file that no link can name.
namespace datanotes {

// A new wikilink from `from`, in the form that the vault's Obsidian settings ask for.
std::string NewLink(Resolver& resolver, Files& files, const NoteRef& from, const NoteRef& to);
// One from the top of the vault, which names the file from every other note too.
std::string NewLink(Resolver& resolver, Files& files, const NoteRef& to);

// Whether an editor, which knows nothing of `ref`, finds a file by a link.
enum class Certainty : uint8_t { kNo, kTied, kYes };

// What a link named in some snapshot. It borrows from that snapshot.
struct Meaning {
  NoteRef from;
  NoteRef to;
  NoteId file = 0;  // What it is to name: `to`, unless a copy takes its place.
  Certainty to_editors = Certainty::kNo;
};

// Nullopt if the link is broken.
std::optional<Meaning> MeaningOf(Resolver& resolver, const NoteRef& from, const Link& link);

// The target with which `link`, now in `holder`, has its meaning for every reader that it had it
// for, as near as may be to how it is written. Nullopt if it has, or if its file is gone.
std::optional<std::string> NewTarget(Resolver& now, const NoteRef& holder, const Link& link,
                                     const std::optional<Meaning>& meaning);

// The same for a relative URL of what is on the disk but in no snapshot, such as a folder or a
// hidden file, in a note that has moved from the path `from` to `to`.
std::optional<std::string> NewUnlistedTarget(Files& files, std::string_view from,
                                             std::string_view to, const Link& link);

}  // namespace datanotes
