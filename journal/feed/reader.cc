#include "journal/feed/reader.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/progress.h"
#include "journal/feed/carried_event.h"
#include "journal/store/collector.h"
#include "journal/store/log.h"
#include "journal/store/texts/texts.h"

namespace datanotes {
namespace {

// Pages grow from the first size to the second, so that a small LIMIT loads little.
constexpr int64_t kFirstPage = 10;
constexpr int64_t kLargestPage = 100;
constexpr size_t kPageBytes = size_t{4} << 20;

}  // namespace

void RequirePosition(Store& store, int64_t since, int64_t head) {
  if (since < 0 || since > head) {
    Fail(Code::kInvalid,
         "the feed has no position {}: its head is {}; pass a seq that it gave you, or 0 to start "
         "at the oldest event",
         since, head);
  }
  if (const int64_t expired = LastExpiredSeq(store); since != 0 && since < expired) {
    Fail(Code::kInvalid,
         "position {} has expired: events are kept for {} days, and those up to {} are gone; read "
         "the tables afresh and go on from datanotes_feed_head(), or pass 0 to start at the oldest "
         "event kept",
         since, kEventDays, expired);
  }
}

FeedReader::FeedReader(Snapshot snapshot, const Json& options, CommitId as_of, int64_t since,
                       int64_t head)
    : snapshot_(std::move(snapshot)),
      filter_(snapshot_, options, as_of),
      position_(since),
      loaded_(since),
      head_(head),
      catalogs_(snapshot_, head) {
  RequirePosition(snapshot_.store(), since, head);
}

bool FeedReader::Next(int64_t most) {
  for (;;) {
    CheckInterrupt();
    if (page_.empty()) {
      position_ = loaded_;
      if (loaded_ == head_ || looked_at_ >= most) return false;
      snapshot_.store().Read([this] { LoadPage(); });
      continue;
    }
    current_ = std::move(page_.front());
    page_.pop_front();
    rendered_.reset();
    position_ = current_.seq;
    if (Passes()) return true;
  }
}

const Json& FeedReader::event() {
  if (!rendered_) rendered_ = RenderAnyEvent(current_);
  return *rendered_;
}

bool FeedReader::Passes() {
  if (!filter_.Matches(current_)) return false;
  return !filter_.NarrowsByColumns(current_) ||
         filter_.ChangesColumns(current_, event()["changes"]);
}

void FeedReader::LoadPage() {
  Store& store = snapshot_.store();
  RequirePosition(store, loaded_, head_);
  const int64_t size = std::clamp(looked_at_, kFirstPage, kLargestPage);
  auto events = ReadEvents(store, loaded_, head_, size);
  if (events.empty()) loaded_ = head_;
  size_t bytes = 0;
  for (Event& event : events) {
    if (bytes > kPageBytes) break;
    loaded_ = event.seq;
    ++looked_at_;
    const Selection& selection = filter_.selection();
    if (!selection.Admits(event)) continue;
    Json tables;
    if (event.kind == EventKind::kMetastore) {
      tables = selection.TablesOf(event);
      if (tables.empty() && !selection.tables.empty()) continue;
    }
    const LoadedEvent& loaded = page_.emplace_back(Load(std::move(event), std::move(tables)));
    bytes += loaded.text_bytes();
  }
}

LoadedEvent FeedReader::Load(Event event) {
  Json tables = event.kind == EventKind::kMetastore ? filter_.selection().TablesOf(event) : Json();
  return Load(std::move(event), std::move(tables));
}

LoadedEvent FeedReader::Load(Event event, Json tables) {
  if (!origin_ || origin_->commit.id != event.commit) origin_ = LoadOrigin(event.commit);
  LoadedEvent loaded{std::move(event), origin_};
  loaded.tables = std::move(tables);
  if (loaded.table != kNoTable) catalogs_.Load(loaded);
  loaded.old_side = LoadSide(loaded.before);
  loaded.new_side = LoadSide(loaded.after);
  const Selection& selection = filter_.selection();
  if (!loaded.carried.empty()) {
    LoadCarried(loaded, selection.bodies);
  } else if (const EventSide* side = loaded.row_side(); side != nullptr && selection.bodies) {
    const auto& body = side->state.body;
    loaded.body = body ? Json(ReadText(snapshot_.store(), *body)) : Json();
  }
  return loaded;
}

std::optional<EventSide> FeedReader::LoadSide(StateId id) const {
  if (id == 0) return std::nullopt;
  auto state = FindState(snapshot_.store(), id);
  if (!state) snapshot_.store().FailDamaged(fmt::format("event {} has lost its note", loaded_));
  std::string front = ReadText(snapshot_.store(), state->front);
  return EventSide{.state = std::move(*state), .front = std::move(front)};
}

std::shared_ptr<const EventOrigin> FeedReader::LoadOrigin(CommitId id) const {
  Store& store = snapshot_.store();
  auto commit = FindCommit(store, id);
  if (!commit) store.FailDamaged(fmt::format("event {} has lost its commit", loaded_));
  auto origin = std::make_shared<EventOrigin>();
  origin->at = FormatInstant(commit->at);
  origin->details = DetailsOf(*commit);
  origin->commit = std::move(*commit);

  const MetastoreState metastore = MetastoreAt(store, id);
  const bool changed_metastore = metastore.commit == id;
  origin->metastore_path = metastore.path;
  if (changed_metastore && metastore.path.empty()) {
    origin->metastore_path = MetastoreAt(store, id - 1).path;
  }
  origin->metastore = metastore.commit;
  return origin;
}

}  // namespace datanotes
