#include "journal/store/prepared.h"

#include "journal/store/statement.h"
#include "journal/store/texts/pack_table.h"

namespace datanotes {

void SavePrepared(Store& store, const std::function<std::string()>& write) {
  store.Write(Store::Sync::kNow, [&] {
    const PackId first = LastPack(store) + 1;
    const std::string plan = write();
    Execute(store, "INSERT INTO prepared VALUES (1, ?, ?, ?)", first, LastPack(store), Blob{plan});
  });
}

bool HasPrepared(Store& store) {
  return QueryInteger(store, "SELECT id FROM prepared").has_value();
}

std::optional<std::string> ReadPrepared(Store& store) {
  return QueryOne(store, FirstText, "SELECT plan FROM prepared");
}

void FinishPrepared(Store& store) { Execute(store, "DELETE FROM prepared WHERE id = 1"); }

void DiscardPrepared(Store& store) {
  store.Write(Store::Sync::kNow, [&] {
    Execute(store,
            "DELETE FROM packs WHERE id BETWEEN (SELECT first_pack FROM prepared)"
            " AND (SELECT last_pack FROM prepared)");
    FinishPrepared(store);
  });
}

}  // namespace datanotes
