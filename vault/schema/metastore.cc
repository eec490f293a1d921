// Reads the metastore from the top down to its tables and views, and names them.

#include <fmt/core.h>

#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "vault/note/dates.h"
#include "vault/schema/bases.h"
#include "vault/schema/misspelling.h"
#include "vault/schema/reading.h"
#include "vault/schema/schema.h"
#include "vault/schema/setting.h"
#include "vault/schema/table_entry.h"
#include "vault/yaml/node.h"
#include "vault/yaml/reader.h"

namespace datanotes {
namespace {

std::string ReadDefaultPlace(const Setting& key) {
  std::string name = key.Text();
  if (!IsSchemaName(name)) {
    key.Reject("'{}' must be a name of lower-case letters, digits and '_'", key.name());
  }
  return name;
}

Config ReadConfig(const Setting& entry) {
  Config config;
  if (const auto key = entry.Find("default_catalog")) {
    config.default_catalog = ReadDefaultPlace(*key);
  }
  if (const auto key = entry.Find("default_schema")) config.default_schema = ReadDefaultPlace(*key);
  if (const auto key = entry.Find("default_partition")) config.default_partition = key->Text();
  if (const auto key = entry.Find("default_filename")) config.default_filename = key->Text();
  if (const auto key = entry.Find("history")) config.history = config.plain_history = key->Flag();
  if (const auto key = entry.Find("autolink")) config.autolink = key->Flag();
  if (const auto key = entry.Find("tool_calls")) config.tool_calls = key->Flag();
  if (const auto key = entry.Find("archive_folder")) {
    config.archive_folder = key->Path();
    if (config.archive_folder.empty() || !FolderOf(config.archive_folder).empty()) {
      key->Reject("'archive_folder' must be one folder name, such as _archive");
    }
  }
  if (const auto key = entry.Find("timezone")) {
    config.timezone = key->Text();
    if (!IsTimeZone(config.timezone)) {
      key->Reject("unknown timezone '{}'; use an IANA name, such as Europe/Rome", config.timezone);
    }
  }
  return config;
}

// Indexes each item under its names of three, two and one parts. Where several share a shorter
// name, it means the one in the default catalog, or default schema, or else none.
template <typename T>
std::unordered_map<std::string, const T*> IndexByName(const std::vector<T>& items,
                                                      const Config& config) {
  std::unordered_map<std::string, const T*> index;
  index.reserve(3 * items.size());
  const auto tail = [](const T& item) {
    return item.full_name.substr(item.location[1].size() + 1);
  };
  for (const T& item : items) {
    for (const std::string& name : {item.full_name, tail(item), item.name}) {
      const auto [place, is_new] = index.emplace(name, &item);
      if (!is_new) place->second = nullptr;
    }
  }
  for (const T& item : items) {
    if (item.location[1] != config.default_catalog) continue;
    index[tail(item)] = &item;
    if (item.location[3] == config.default_schema) index[item.name] = &item;
  }
  return index;
}

// Tables and views share SQL's names, so `rivals` holds those of the other kind.
template <typename T, typename Rivals>
void GiveSqlNames(std::vector<T>& items, const std::unordered_map<std::string, const T*>& index,
                  const Rivals& rivals, const Config& config) {
  for (T& item : items) {
    const bool in_default =
        item.location[1] == config.default_catalog && item.location[3] == config.default_schema;
    const bool alone = index.at(item.name) == &item && !rivals.contains(item.name);
    item.sql_name = in_default || alone ? item.name : item.full_name;
  }
}

class MetastoreReader {
 public:
  MetastoreReader(const Setting& top, Schema& schema)
      : top_(top), bases_(top, schema), schema_(schema) {}

  void Read() {
    if (const auto key = top_.Find("id")) schema_.id = key->Text();
    if (const auto key = top_.Find("config")) schema_.config = ReadConfig(*key);
    for (const Setting& catalog : top_.Named("catalogs")) {
      if (catalog.name() == "system") catalog.Reject("the catalog name 'system' is reserved");
      catalog.RejectRetiredKeys();
      for (const Setting& schema : catalog.Named("schemas")) ReadSchema(catalog, schema);
    }
    // No table or view moves from here on, so they may be pointed at.
    IndexNames();
    for (Table& table : schema_.tables) {
      IndexFolders(table);
      for (Column& column : table.columns) {
        if (column.type.element() == Type::kDatetime) column.type.zone = schema_.config.timezone;
        column.type.splits = column.type.type == Type::kList &&
                             column.type.items == Type::kString &&
                             (SameName(column.name, "tags") || SameName(column.name, "tag"));
      }
      ConnectTable(schema_, table, sources_[table.index].columns);
    }
    if (const auto key = top_.Find("dropped_archives")) IndexDroppedArchives(*key);
  }

 private:
  struct TableSource {
    Setting entry;
    std::vector<Setting> columns;
  };

  template <typename T>
  static T& Add(std::vector<T>& items, const yaml::Path& map, const Setting& entry) {
    T& item = items.emplace_back();
    item.name = entry.name();
    item.full_name = fmt::format("{}.{}.{}", map[1], map[3], item.name);
    item.location = map;
    item.location.push_back(item.name);
    return item;
  }

  void ReadSchema(const Setting& catalog, const Setting& schema) {
    schema.RejectRetiredKeys();
    yaml::Path map{"catalogs", std::string(catalog.name()), "schemas", std::string(schema.name()),
                   "tables"};
    const std::string folder = JoinPath(JoinPath(FolderOf(schema_.path), map[1]), map[3]);
    for (const Setting& entry : schema.Named("tables")) {
      Table& table = Add(schema_.tables, map, entry);
      table.index = sources_.size();
      table.folder = JoinPath(folder, table.name);
      table.history = schema_.config.history;
      sources_.push_back({entry, ReadTable(entry, bases_, table)});
    }
    map.back() = "views";
    for (const Setting& entry : schema.Named("views")) {
      StoredView& view = Add(schema_.views, map, entry);
      if (const yaml::Node* text = entry.node().Find("description"))
        view.description = text->scalar;
      if (const yaml::Node* query = entry.node().Find("query")) {
        view.query = ViewQuery(yaml::ToJson(*query));
      }
    }
  }

  void IndexNames() {
    schema_.table_by_name = IndexByName(schema_.tables, schema_.config);
    schema_.view_by_name = IndexByName(schema_.views, schema_.config);
    GiveSqlNames(schema_.tables, schema_.table_by_name, schema_.view_by_name, schema_.config);
    GiveSqlNames(schema_.views, schema_.view_by_name, schema_.table_by_name, schema_.config);
    for (const StoredView& view : schema_.views) {
      if (const Table* table = schema_.FindTable(view.full_name)) {
        sources_[table->index].entry.Reject("a table and a view are both named '{}'; rename one",
                                            view.full_name);
      }
    }
  }

  // A shared folder is nobody's: only their `table:` keys tell its notes apart.
  void IndexFolders(Table& table) {
    schema_.table_by_archive.emplace(Fold(table.archive), &table);
    if (table.selects()) return schema_.selecting.push_back(&table);
    const auto [place, is_new] = schema_.table_by_folder.emplace(Fold(table.folder), &table);
    if (!is_new) {
      const Table* other = std::exchange(place->second, nullptr);
      if (table.unwritable.empty()) {
        table.unwritable = sources_[table.index].entry.Placed(
            "the tables '{}' and {} have the same folder '{}'; give each its own", table.sql_name,
            other != nullptr ? "'" + other->sql_name + "'" : "others", table.folder);
      }
    }
  }

  // Each maps to null, unless it lies in the archive of a live table.
  void IndexDroppedArchives(const Setting& list) {
    for (const Setting& item : list.Items()) {
      const std::string folder = item.Path();
      schema_.table_by_archive.emplace(Fold(folder), ArchiveOf(schema_, folder + "/"));
    }
  }

  Setting top_;
  Bases bases_;
  Schema& schema_;
  std::vector<TableSource> sources_;  // Of each table.
};

}  // namespace

std::shared_ptr<const Schema> ParseSchema(std::string path, std::string text) {
  if (text.size() > kMaxMetastoreBytes) {
    Fail(Code::kTooBig, "{}:1: the metastore is larger than the limit of {} MB; shorten it", path,
         kMaxMetastoreBytes >> 20);
  }
  auto schema = std::make_shared<Schema>();
  schema->path = std::move(path);
  schema->text = std::move(text);
  const yaml::Node root = yaml::ParseDocument(schema->text, schema->path);
  MetastoreReader(Setting(schema->path, "the metastore", root.line, root), *schema).Read();
  schema->problems = FindMisspeltKeys(root);
  return schema;
}

}  // namespace datanotes
