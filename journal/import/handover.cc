#include "journal/import/handover.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/progress.h"
#include "journal/feed/carried_event.h"
#include "journal/feed/reader.h"
#include "journal/rules/problem_counts.h"
#include "journal/store/log.h"
#include "journal/store/succession.h"
#include "journal/store/webhooks.h"

namespace datanotes {
namespace {

using TableMap = std::map<TableId, TableId>;

// Tables are the same if their last names are. Events and webhooks may speak of dropped ones.
TableMap MatchTables(const Snapshot& old, const Snapshot& heir) {
  TableMap tables;
  const TableIds& known = heir.catalog().names();
  for (const auto& [name, table] : old.catalog().names()) {
    const auto twin = known.find(name);
    tables[table] = twin != known.end() ? twin->second : AddDroppedTable(heir.store(), name);
  }
  return tables;
}

TableId HeirOf(const TableMap& tables, TableId table) {
  const auto found = tables.find(table);
  return found != tables.end() ? found->second : kNoTable;
}

void RenumberTables(Event& event, const TableMap& tables) {
  event.table = HeirOf(tables, event.table);
  if (event.kind != EventKind::kMetastore || event.details.empty()) return;
  Json changes = ParseJson(event.details, "an event's tables");
  for (Json& change : changes) change["table_id"] = HeirOf(tables, change.at("table_id"));
  event.details = Dump(changes);
}

// A body goes along only if a webhook waits for it, since no vacuum would free it.
void CarryEvents(const Snapshot& old, const Snapshot& heir, const TableMap& tables) {
  constexpr int64_t kEventsAtOnce = 256;
  const int64_t last = old.head().last_seq;
  int64_t bodies_after = last;
  for (const Webhook& webhook : ReadWebhooks(old.store())) {
    if (FlagOption(webhook.filters, "bodies"))
      bodies_after = std::min(bodies_after, webhook.cursor);
  }
  FeedReader reader(old, {{"bodies", bodies_after < last}}, old.head().commit, 0, last);
  const auto carry = [&](Event& event) {
    LoadedEvent loaded = reader.Load(event);
    if (event.seq <= bodies_after) loaded.body.reset();
    event.carried = CarryEvent(loaded, old.catalog());
    event.before = event.after = 0;
    event.violations.clear();
  };
  for (int64_t seq = LastExpiredSeq(old.store()); seq < last;) {
    Report("carrying events over", seq, last);
    LogEntry entry{.commit = {.id = heir.head().commit}};
    old.store().Read([&] {
      for (Event& event : ReadEvents(old.store(), seq, last, kEventsAtOnce)) {
        if (event.kind != EventKind::kErased) carry(event);
        RenumberTables(event, tables);
        entry.events.push_back(std::move(event));
      }
    });
    Ensure(!entry.events.empty());
    seq = entry.events.back().seq;
    AppendReadings(heir.store(), entry);
  }
  Ensure(ReadHead(heir.store()).last_seq == last);
}

void CarryWebhooks(const Snapshot& old, const Snapshot& heir) {
  for (Webhook& webhook : ReadWebhooks(old.store())) {
    try {
      webhook.filters =
          FeedFilter(old, webhook.filters, webhook.as_of).InTodaysNames(webhook.filters);
    } catch (const Error& error) {
      // One whose filter no longer suits any table goes on saying so.
      if (error.code() != Code::kInvalid) throw;
    }
    webhook.as_of = heir.head().commit;
    AddWebhook(heir.store(), std::move(webhook));
  }
}

}  // namespace

Snapshot HandOver(const Snapshot& old, const Snapshot& heir) {
  Ensure(old.size() == heir.size());
  std::vector<Change> notes;
  std::unordered_map<NoteId, uint64_t> origins;
  for (const NoteRef& note : old.All()) {
    CheckInterrupt();
    Record record = note.Copy();
    const NoteHeader& was = note.header();
    const NoteRef twin = heir.AtExactPath(note.path()).value();
    Ensure(old.catalog().NameOf(note.table()) == heir.catalog().NameOf(twin.table()));
    static_cast<NoteHeader&>(record) = twin.header();
    record.origin = was.origin;
    record.stamp = was.stamp;
    record.trusted = was.trusted;
    origins[record.note] = OriginOf(record.origin, record.path);
    const NoteId id = record.note;
    notes.push_back({id, std::make_shared<const Record>(std::move(record))});
  }

  Store& store = heir.store();
  store.Write(Store::Sync::kLater, [&] {
    SetOrigins(store, origins);
    const TableMap tables = MatchTables(old, heir);
    CarryCounters(old.store(), store, tables);
    CarryEvents(old, heir, tables);
    CarryWebhooks(old, heir);
  });

  return heir.Rebuilt(ReadHead(store), heir.shared_catalog(), notes, CountNoteProblems);
}

}  // namespace datanotes
