#include "journal/store/texts/pack_table.h"

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "journal/store/statement.h"
#include "journal/store/texts/pack_cache.h"

namespace datanotes {
namespace {

struct StoredPack {
  PackId id = 0;
  TextId base = 0;
  std::string frame;
};

// A pack, its base's pack and so on, down to one that needs no base or has a cached one.
struct PackChain {
  std::vector<StoredPack> packs;
  std::shared_ptr<const Pack> cached;
};

PackChain ReadChain(Store& store, PackId id) {
  PackChain chain;
  while (id != 0 && !chain.cached) {
    Statement row(store, "SELECT base, bytes FROM packs WHERE id = ?", id);
    if (!row.Step()) {
      if (chain.packs.empty()) break;
      store.FailDamaged(fmt::format("pack {} is missing", id));
    }
    chain.packs.push_back({id, row.Integer(0), row.Text(1)});
    const PackId base = PackOf(chain.packs.back().base);
    if (base >= id) store.FailDamaged(fmt::format("pack {} is older than its base", id));
    chain.cached = store.pack_cache().Find(base);
    id = base;
  }
  return chain;
}

}  // namespace

std::shared_ptr<const Pack> LoadPack(Store& store, PackId pack) {
  if (auto cached = store.pack_cache().Find(pack)) return cached;
  // The collector rewrites chains, so one is read at once. Other threads may use the store while
  // this one decompresses.
  PackChain chain;
  store.Read([&] { chain = ReadChain(store, pack); });
  std::shared_ptr<const Pack> last = std::move(chain.cached);
  for (; !chain.packs.empty(); chain.packs.pop_back()) {
    const StoredPack& stored = chain.packs.back();
    auto next = Pack::Decompress(stored.frame, last ? last->text(PlaceOf(stored.base)) : "");
    if (!next) store.FailDamaged(fmt::format("pack {} does not match its checksum", stored.id));
    last = std::make_shared<const Pack>(std::move(*next));
    store.pack_cache().Add(stored.id, last);
  }
  return last;
}

HeldText LoadText(Store& store, TextId text) {
  HeldText held;
  if (text != 0) held.pack = LoadPack(store, PackOf(text));
  if (held.pack) held.bytes = held.pack->text(PlaceOf(text));
  return held;
}

PackId LastPack(Store& store) {
  return QueryInteger(store, "SELECT seq FROM sqlite_sequence WHERE name = 'packs'").value_or(0);
}

}  // namespace datanotes
