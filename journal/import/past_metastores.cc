#include "journal/import/past_metastores.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/progress.h"
#include "journal/operations/tables/metastore_edit.h"
#include "vault/schema/metastore_paths.h"
#include "vault/yaml/editor.h"

namespace datanotes {
namespace {

using SharedSchema = std::shared_ptr<const Schema>;

// Null if `make_text` refuses, or gives a broken metastore.
template <typename MakeText>
SharedSchema ParseIfSound(const std::string& path, const MakeText& make_text) {
  try {
    return ParseSchema(path, make_text());
  } catch (const Error& error) {
    const Code code = error.code();
    if (code != Code::kInvalid && code != Code::kConstraint && code != Code::kTooBig) throw;
    return nullptr;
  }
}

const Table* TableCalled(const Schema& schema, const std::string& full_name) {
  const auto found = std::ranges::find(schema.tables, full_name, &Table::full_name);
  return found != schema.tables.end() ? &*found : nullptr;
}

// What `heir`, a table of `later`, may have been in `earlier`. The notes decide whether it was.
const Table* Forerunner(const Schema& earlier, const Schema& later, const Table& heir) {
  if (const Table* namesake = TableCalled(earlier, heir.full_name)) return namesake;
  const auto found = std::ranges::find_if(earlier.tables, [&](const Table& old) {
    const auto shared = std::ranges::count_if(old.columns, [&](const Column& column) {
      return heir.FindColumn(column.name).has_value();
    });
    const bool alike = old.index == heir.index && 2 * shared > std::ssize(old.columns);
    const bool same_notes =
        old.folder == heir.folder && old.tag == heir.tag && old.where == heir.where;
    return (alike || same_notes) && TableCalled(later, old.full_name) == nullptr;
  });
  return found != earlier.tables.end() ? &*found : nullptr;
}

std::string WithTableOf(const Schema& schema, const Schema& later, const Table& table) {
  std::string text = schema.text;
  for (const std::string& base : table.bases) {
    const yaml::Path location{"bases", base};
    if (!schema.bases.contains(base)) text = yaml::Copy(text, location, later.text, location);
  }
  return yaml::Copy(text, table.location, later.text, table.location);
}

// Carries today's tables back in time, from each metastore to the one before it.
class TablesCarriedBack {
 public:
  explicit TablesCarriedBack(const Schema& today)
      : plain_history_(today.config.plain_history), schema_(ParseSchema(today.path, today.text)) {
    for (const Table& table : today.tables) histories_[table.full_name] = table.history;
  }

  const Schema& StepBackTo(const SharedSchema& earlier) {
    if (earlier->path.empty() && (!histories_.empty() || !plain_history_)) return *schema_;
    const SharedSchema later = std::exchange(schema_, earlier);
    for (const auto& [name, history] : std::exchange(histories_, {})) {
      const Table& table = *TableCalled(*later, name);
      const Table* old = Forerunner(*earlier, *later, table);
      if (old != nullptr) {
        histories_[old->full_name] = history;
      } else if ((table.folder_chosen || table.selects()) &&
                 Amend([&] { return WithTableOf(*schema_, *later, table); })) {
        histories_[name] = history;
      }
    }
    KeepHistoryAsToday();
    return *schema_;
  }

 private:
  template <typename MakeText>
  bool Amend(const MakeText& make_text) {
    SharedSchema amended = ParseIfSound(schema_->path, make_text);
    if (amended) schema_ = amended;
    return amended != nullptr;
  }

  void KeepHistoryAsToday() {
    const auto set = [&](const yaml::Path& key, bool on) {
      Amend([&] { return yaml::Set(schema_->text, key, on); });
    };
    if (schema_->config.plain_history != plain_history_) set({"config", "history"}, plain_history_);
    for (const auto& [name, history] : histories_) {
      const Table& table = *TableCalled(*schema_, name);
      if (table.history != history) set(PathIn(table, {"options", "history"}), history);
    }
  }

  bool plain_history_;
  SharedSchema schema_;
  // Whether each of today's tables keeps history, by the name that it has in `schema_`.
  std::map<std::string, bool> histories_;
};

}  // namespace

PastMetastores::PastMetastores(const GitBranch& branch, const Schema& today) {
  ReadFromGit(branch, today.path);
  TablesCarriedBack tables(today);
  for (auto entry = files_.rbegin(); entry != files_.rend(); ++entry) {
    CheckInterrupt();
    File& file = entry->second;
    const Schema& schema = tables.StepBackTo(ParseSchema(file.path, file.text));
    file = {schema.path, schema.text};
  }
}

void PastMetastores::ReadFromGit(const GitBranch& branch, const std::string& todays_path) {
  std::vector<std::string> paths{std::string(kFirstMetastorePath), std::string(kMetastoreName)};
  if (!todays_path.empty()) paths.push_back(todays_path);
  const auto is_metastore = [&](const std::string& path) {
    return std::ranges::count(paths, path) != 0;
  };
  std::map<std::string, std::optional<std::string>> texts;
  GitLog log(branch, paths, is_metastore);
  while (auto commit = log.Next()) {
    for (GitChange& change : commit->changes) {
      texts.erase(change.path);
      if (change.type != FileType::kMissing && is_metastore(change.path)) {
        texts[change.path] = std::move(change.text);
      }
    }
    if (texts.empty()) {
      files_[commit->place] = {};
      continue;
    }
    const auto only = texts.begin();
    const std::optional<std::string>& text = only->second;
    if (texts.size() == 1 && text && text->size() <= kMaxMetastoreBytes &&
        ParseIfSound(only->first, [&] { return *text; })) {
      files_[commit->place] = {only->first, *text};
    } else {
      ++broken_;
    }
  }
}

const PastMetastores::File& PastMetastores::At(size_t place) const {
  return std::prev(files_.upper_bound(place))->second;
}

}  // namespace datanotes
