#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <typeindex>
#include <unordered_map>
#include <vector>

#include "base/mutex.h"
#include "journal/store/records.h"
#include "journal/store/store.h"
#include "vault/filter/membership.h"
#include "vault/schema/schema.h"

namespace datanotes {

// Full names to identities.
using TableIds = std::map<std::string, TableId, std::less<>>;

// A schema, and the identity in the store of each of its tables. Immutable.
class Catalog {
 public:
  // Stands for the commit of this catalog's own names, which may not be committed yet.
  static constexpr CommitId kNow = std::numeric_limits<CommitId>::max();

  // `names` has every table of `schema`, and may have the last names of dropped ones. Throws as
  // Membership does.
  Catalog(std::shared_ptr<const Schema> schema, TableIds names, std::vector<ColumnRename> renames);

  // The catalog as it was after `commit`. If its metastore is the one that has been `parsed`, that
  // is not done again.
  static std::shared_ptr<const Catalog> Load(Store& store, CommitId commit,
                                             std::shared_ptr<const Schema> parsed = nullptr);

  // The catalog of `schema`. A table has the identity that `identities` gives its name, else the
  // one that its name has or last had, else a new one.
  std::shared_ptr<const Catalog> Next(std::shared_ptr<const Schema> schema,
                                      const TableIds& identities,
                                      const std::function<TableId()>& new_identity) const;

  // This catalog with further renames.
  std::shared_ptr<const Catalog> WithRenames(std::span<const ColumnRename> more) const;

  const Schema& schema() const { return *schema_; }
  const std::shared_ptr<const Schema>& shared_schema() const { return schema_; }
  const Membership& membership() const { return membership_; }
  TableId IdOf(const Table& table) const { return ids_[table.index]; }
  // Null for kNoTable and for a dropped table.
  const Table* Find(TableId table) const;
  // The identity of the live or else dropped table that `name` means. Throws if there is none.
  TableId Identify(std::string_view name) const;
  // The full name of a live table, or the last one of a dropped table.
  std::string NameOf(TableId table) const;
  const TableIds& names() const { return names_; }

  // Oldest first. One that is not committed yet has the commit 0.
  const std::vector<ColumnRename>& renames() const { return renames_; }
  // The renames, in order, that lead from the names after one commit to those after another. Toward
  // an earlier commit each is turned round.
  std::vector<ColumnRename> RenamesBetween(CommitId from, CommitId to = kNow) const;
  // The same from the names of `earlier`, which this catalog was made from.
  std::span<const ColumnRename> RenamesSince(const Catalog& earlier) const;
  // For each of today's columns of `table`, its key in a note as of `commit`, or "" if that
  // key meant another column then. Empty if no column has been renamed since.
  std::vector<std::string> KeysAt(const Table& table, CommitId commit) const;

  // A `T` made from this catalog on first use, such as its compiled rules.
  template <typename T>
  const T& Derived() const {
    const MutexLock lock(mutex_);
    auto& slot = derived_[typeid(T)];
    if (!slot) slot = std::make_shared<const T>(*this);
    return *static_cast<const T*>(slot.get());
  }

 private:
  std::shared_ptr<const Schema> schema_;
  Membership membership_;
  TableIds names_;
  std::vector<ColumnRename> renames_;
  std::vector<TableId> ids_;
  std::unordered_map<TableId, const Table*> tables_;
  mutable Checked<std::recursive_mutex> mutex_;
  mutable std::map<std::type_index, std::shared_ptr<const void>> derived_ GUARDED_BY(mutex_);
};

// What `renames` make of the name of a column of `table`; "" if another column ends up with it.
std::string RenamedColumn(std::span<const ColumnRename> renames, TableId table, std::string name);

}  // namespace datanotes
