#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "journal/snapshot/catalog.h"
#include "journal/store/records.h"

namespace datanotes {

// What the events of one commit share.
struct EventOrigin {
  Commit commit;
  std::string at;
  Json details;
  std::string metastore_path;
  CommitId metastore = 0;  // The commit that gave it its metastore.
};

// A note on one side of an event. Its body may have been collected.
struct EventSide {
  State state;
  std::string front;
};

// An event with all that it refers to, so that showing it needs no store.
struct LoadedEvent : Event {
  std::shared_ptr<const EventOrigin> origin;
  // They have its table as it was before and after its commit. Null if it has no table.
  std::shared_ptr<const Catalog> catalog_before;
  std::shared_ptr<const Catalog> catalog_after;
  std::optional<EventSide> old_side;
  std::optional<EventSide> new_side;
  Json tables;               // Of a metastore event: how the selected tables changed.
  std::optional<Json> body;  // Of the row's side, if it was asked for. Null if it is not kept.
  // Of a carried event: the renames of its table's columns between it and its commit.
  std::vector<ColumnRename> carried_renames;

  // The deletion of an erased note, of which only the id is left.
  bool is_erasure() const { return kind == EventKind::kDelete && !old_side; }
  // The side that is the event's `row`, and the catalog of its time. Null if it has no row.
  const EventSide* row_side() const;
  const Catalog& row_catalog() const;
  // How much of its notes it holds.
  size_t text_bytes() const;
};

// Throws, listing the kinds.
EventKind ParseKind(std::string_view name);

// The event as the feed lists it and a webhook sends it. Names and types are those of its time.
Json RenderEvent(const LoadedEvent& event);

}  // namespace datanotes
