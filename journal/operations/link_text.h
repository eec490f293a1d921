#pragma once

#include <optional>
#include <string>

#include "journal/snapshot/resolve.h"
#include "vault/files/files.h"

// How a link is spelled so that it names a given file, to us and to an editor that knows nothing of
// `ref`. Each refuses a file that no link can name.
namespace datanotes {

// A new wikilink from `from`, in the form that the vault's Obsidian settings ask for.
std::string NewLink(Resolver& resolver, Files& files, const NoteRef& from, const NoteRef& to);

// A link's two ends.
struct LinkEnds {
  NoteRef from;
  NoteRef to;
};

// The target that keeps `link` on its file through a move, as near as may be to how it is written.
// `resolver` is of the snapshot after the move.
std::string TargetAfterMove(Resolver& resolver, const Link& link, const LinkEnds& was,
                            const LinkEnds& is);

// Keeps links on the files that they named before some notes moved.
class LinkKeeper {
 public:
  LinkKeeper(const Snapshot& before, const Snapshot& after) : before_(before), after_(after) {}

  // The target that `link` needs; nullopt if it is right. `was` and `is` are the note that holds
  // it.
  std::optional<std::string> NewTarget(const NoteRef& was, const NoteRef& is, const Link& link);

 private:
  Resolver before_;
  Resolver after_;
};

}  // namespace datanotes
