#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/shared_map.h"
#include "journal/snapshot/snapshot.h"

namespace datanotes {

// Thrown by a step that cannot be sure of its result while some note lags. It is then run again,
// once the backlog has been cleared.
struct BacklogInTheWay : std::exception {};

// The changes to the links of large notes that a transaction has put off, since rewriting an index
// note or an `inverse` list for each row that it names is quadratic. Such a note *lags*: the
// draft's snapshot has it as it was. Cheap to copy.
class Backlog {
 public:
  // What else may wait, where a holder's property is a list.
  struct ListChanges {
    bool appends = false;
    size_t removals = 0;  // So many files may leave it.
  };
  // A note that a step has just rewritten, and so shown that it can be.
  struct Holder {
    NoteRef note;
    std::string property;  // The one whose links may wait, beside those of the body.
    ListChanges list;
  };
  // `link` gets `target`. With an empty `link.target`, `target` is a new item of `link.property`.
  struct Rewrite {
    Link link;
    std::string target;
  };

  bool empty() const { return lagging_.empty(); }
  // Null unless the note lags.
  const Holder* Find(NoteId note) const;
  bool HasRowOf(TableId table) const { return tables_.Find(table) != nullptr; }
  std::vector<NoteId> notes() const { return lagging_.Keys(); }
  // Oldest first.
  std::vector<Rewrite> RewritesOf(NoteId note) const;
  // The files that are to leave its list.
  const SharedMap<bool>& RemovalsOf(NoteId note) const { return lagging_.Find(note)->removals; }
  // The links of a lagging note that have this LookupDigest of a name.
  std::span<const Link> LinksOf(NoteId note, uint64_t name) const;

  void Add(Holder holder);
  // The rest throw BacklogInTheWay. This one does so if the note might outgrow its limits.
  void PutOff(NoteId note, Rewrite rewrite);
  void PutOffRemoval(NoteId note, const NoteRef& file);
  void RequireCurrent(NoteId note) const;
  // Throws if a link of the lagging `note` that waits has or will have the name of this path.
  void RequireUnnamedBy(NoteId note, std::string_view path) const;
  // Throws if a lagging note would have to hear of this change to `now`, other than by KeepLinks.
  void RequireUnaffected(const Snapshot& now, const Change& change) const;

 private:
  using LinksByName = std::unordered_map<uint64_t, std::vector<Link>>;
  struct Lag {
    std::shared_ptr<const Holder> holder;
    std::shared_ptr<LinksByName> links;  // Filled on first use.
    SharedMap<Rewrite> rewrites;
    SharedMap<bool> removals;
    SharedMap<bool> names;  // Of both, as digests: one too many only clears the backlog early.
    size_t room = 0;        // In bytes.
  };

  void AddName(Lag& lag, uint32_t name);

  SharedMap<Lag> lagging_;
  SharedMap<bool> tables_;
  SharedMap<bool> names_;  // Those of every Lag.
};

}  // namespace datanotes
