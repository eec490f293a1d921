#include "journal/snapshot/cache.h"

#include <cstring>

#include "base/path.h"
#include "base/text.h"
#include "journal/snapshot/vault_columns.h"
#include "journal/store/log.h"
#include "platform/env.h"

namespace datanotes {
namespace {

// Another release may lay out columns, or read notes, in another way.
constexpr std::string_view kRelease =
#include "version.inc"
    ;

// Rises whenever either changes, so that builds of one release differ too.
constexpr int kLayout = 4;

// Ends the file. It also binds the file to the release, the store and the commit, so that a store
// brought back from a backup meets no cache of a future that it did not have.
uint64_t CacheSeal(std::string_view columns, Store& store, CommitId commit) {
  const Instant at = FindCommit(store, commit).value_or(Commit()).at;
  return Digest(columns, Digest(fmt::format("{} {} {} {} {}", kRelease, kLayout, HistoryId(store),
                                            CountErasures(store), at)));
}

bool FitsCatalog(const VaultColumns& vault_columns, const Catalog& catalog) {
  return std::all_of(vault_columns.segments().begin(), vault_columns.segments().end(),
                     [&](const Segment& segment) {
                       const Table* table = catalog.Find(segment.table);
                       return segment.cell_count() == (table != nullptr ? table->cell_count() : 1);
                     });
}

}  // namespace

std::optional<Snapshot> LoadCache(const std::string& path, const std::shared_ptr<Store>& store,
                                  const std::shared_ptr<const Schema>& parsed) {
  try {
    auto file = env()
                    .OpenFiles(std::string(FolderOf(path)))
                    ->Read(std::string(FileNameOf(path)), SIZE_MAX / 2);
    uint64_t seal = 0;
    if (!file || file->bytes.size() < sizeof seal) return std::nullopt;
    std::string& bytes = file->bytes;
    std::memcpy(&seal, &bytes[bytes.size() - sizeof seal], sizeof seal);
    bytes.resize(bytes.size() - sizeof seal);
    auto vault_columns = std::make_shared<const VaultColumns>(std::move(bytes));
    if (seal != CacheSeal(vault_columns->bytes(), *store, vault_columns->head().commit))
      return std::nullopt;
    auto catalog = Catalog::Load(*store, vault_columns->head().commit, parsed);
    if (!FitsCatalog(*vault_columns, *catalog)) return std::nullopt;
    return Snapshot(store, std::move(catalog), std::move(vault_columns));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void SaveCache(const StoreLock& /*lock*/, const std::string& path, const Snapshot& snapshot) {
  const std::string& columns = snapshot.vault_columns().bytes();
  const uint64_t seal =
      CacheSeal(columns, snapshot.store(), snapshot.vault_columns().head().commit);
  // The seal exposes a torn write, so there is no sync. Removing the old file first spares us the
  // flush that ext4 makes when one file replaces another.
  env().Remove(path);
  env().MakePrivateFile(path, Env::IfExists::kFail,
                        {columns, {reinterpret_cast<const char*>(&seal), sizeof seal}});
}

}  // namespace datanotes
