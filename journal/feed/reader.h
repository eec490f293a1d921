#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "base/json.h"
#include "journal/feed/event.h"
#include "journal/feed/event_catalogs.h"
#include "journal/feed/feed_filter.h"
#include "journal/snapshot/snapshot.h"

namespace datanotes {

// Throws unless the feed, which ends at `head`, can be followed from `since` without a gap. 0 means
// from the oldest event that is kept.
void RequirePosition(Store& store, int64_t since, int64_t head);

// Streams the events that pass a filter, oldest first. Its cost follows the events that it passes
// over, whatever the length of the log.
class FeedReader {
 public:
  // Reads the events with `since` < seq <= `head`. `options` and `as_of` are a Selection's.
  FeedReader(Snapshot snapshot, const Json& options, CommitId as_of, int64_t since, int64_t head);

  // Moves to the first event, or the next. False at the end, and after looking at about `most`
  // events in all. Throws if events expire before they are read.
  bool Next(int64_t most = INT64_MAX);

  // The present event, or at the end the last one that was passed over.
  int64_t position() const { return position_; }
  const Json& event();
  // In place of that, for whoever renders it later, with RenderAnyEvent.
  LoadedEvent TakeEvent() { return std::move(current_); }

  // Any event that is kept, whatever the filter says. Call it inside Store::Read.
  LoadedEvent Load(Event event);

 private:
  void LoadPage();
  std::optional<EventSide> LoadSide(StateId id) const;
  LoadedEvent Load(Event event, Json tables);
  std::shared_ptr<const EventOrigin> LoadOrigin(CommitId id) const;
  bool Passes();

  Snapshot snapshot_;
  FeedFilter filter_;
  int64_t position_;
  int64_t loaded_;  // The last event that has been in a page, or left out of one.
  int64_t head_;
  int64_t looked_at_ = 0;
  std::deque<LoadedEvent> page_;
  std::shared_ptr<const EventOrigin> origin_;  // The last that was loaded.
  EventCatalogs catalogs_;
  LoadedEvent current_;
  std::optional<Json> rendered_;
};

}  // namespace datanotes
