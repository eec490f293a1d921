#include "journal/draft/backlog.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/limits.h"
#include "base/path.h"
#include "vault/note/link_names.h"
#include "vault/note/links.h"

namespace datanotes {
namespace {

uint32_t KeyOfName(std::string_view path) {
  return static_cast<uint32_t>(LookupDigest(NoteNameOf(path), 0));
}

}  // namespace

const Backlog::Holder* Backlog::Find(NoteId note) const {
  const Lag* lag = lagging_.Find(note);
  return lag != nullptr ? lag->holder.get() : nullptr;
}

std::vector<Backlog::Rewrite> Backlog::RewritesOf(NoteId note) const {
  const SharedMap<Rewrite>& by_place = lagging_.Find(note)->rewrites;
  std::vector<Rewrite> rewrites(by_place.size());
  by_place.ForEach([&](uint32_t place, const Rewrite& rewrite) { rewrites[place] = rewrite; });
  return rewrites;
}

std::span<const Link> Backlog::LinksOf(NoteId note, uint64_t name) const {
  const Lag& lag = *lagging_.Find(note);
  if (lag.links->empty()) {
    LinksByName links;
    for (Link& link : lag.holder->note.links()) {
      const uint64_t digest = LookupDigest(NoteNameOf(link.target), 0);
      links[digest].push_back(std::move(link));
    }
    *lag.links = std::move(links);
  }
  const auto found = lag.links->find(name);
  return found != lag.links->end() ? found->second : std::span<const Link>();
}

void Backlog::Add(Holder holder) {
  const Record& record = *holder.note.record();
  size_t room = kMaxNoteBytes - record.text->size();
  if (!holder.property.empty()) room = std::min(room, kMaxFrontMatterBytes - record.body_offset);
  tables_.Set(record.table, true);
  lagging_.Set(record.note, {.holder = std::make_shared<const Holder>(std::move(holder)),
                             .links = std::make_shared<LinksByName>(),
                             .room = room});
}

void Backlog::PutOff(NoteId note, Rewrite rewrite) {
  // With escapes, quotes and indentation.
  const size_t most_bytes = 4 * rewrite.target.size() + 256;
  Lag& lag = lagging_[note];
  if (most_bytes > lag.room) throw BacklogInTheWay();
  lag.room -= most_bytes;
  if (rewrite.link.target.empty()) {
    AddName(lag, static_cast<uint32_t>(LookupDigest(LinkName(rewrite.target), 0)));
  } else {
    AddName(lag, KeyOfName(rewrite.link.target));
    AddName(lag, KeyOfName(rewrite.target));
  }
  lag.rewrites.Set(static_cast<uint32_t>(lag.rewrites.size()), std::move(rewrite));
}

void Backlog::PutOffRemoval(NoteId note, const NoteRef& file) {
  Lag& lag = lagging_[note];
  if (lag.removals.size() >= lag.holder->list.removals) throw BacklogInTheWay();
  lag.removals.Set(file.id(), true);
  AddName(lag, KeyOfName(file.path()));
}

void Backlog::AddName(Lag& lag, uint32_t name) {
  lag.names.Set(name, true);
  names_.Set(name, true);
}

void Backlog::RequireCurrent(NoteId note) const {
  if (Find(note) != nullptr) throw BacklogInTheWay();
}

void Backlog::RequireUnnamedBy(NoteId note, std::string_view path) const {
  if (lagging_.Find(note)->names.Find(KeyOfName(path)) != nullptr) throw BacklogInTheWay();
}

void Backlog::RequireUnaffected(const Snapshot& now, const Change& change) const {
  if (empty()) return;
  RequireCurrent(change.note);
  const auto was = now.Find(change.note);
  const auto is = change.record ? std::optional(NoteRef(change.record)) : std::nullopt;
  const bool same_table = was && is && was->table() == is->table();
  if (same_table && was->path() == is->path()) return;
  for (const auto& file : {was, is}) {
    if (!file) continue;
    if (names_.Find(KeyOfName(file->path())) != nullptr) throw BacklogInTheWay();
    // The rules of a row ask where its links lead.
    if (same_table && file->table() != kNoTable) continue;
    for (const NoteRef& holder : now.LinkingTo(NoteNameOf(file->path()))) {
      if (holder.table() != kNoTable) RequireCurrent(holder.id());
    }
  }
}

}  // namespace datanotes
