#include "journal/operations/tables/table_options.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "vault/note/file_name.h"
#include "vault/schema/placeholders.h"

namespace datanotes {
namespace {

// The entry of `folder` that has this name or, failing that, one like it.
std::optional<FolderEntry> EntryNamed(Files& files, const std::string& folder,
                                      std::string_view name) {
  std::optional<FolderEntry> found;
  for (FolderEntry& entry : files.List(folder).value_or(std::vector<FolderEntry>())) {
    if (entry.name == name || (!found && SameName(entry.name, name))) found = std::move(entry);
  }
  return found;
}

std::string FolderOption(Files& files, const std::string& key, const Json& value) {
  std::string folder = FolderOnDisk(files, OptionText(key, value));
  if (folder.empty()) {
    Fail(Code::kInvalid,
         "'{}' cannot be the whole vault; name a folder in it. Only adopt_rows takes ''", key);
  }
  return folder;
}

// The loader checks the columns that a pattern names.
Json PatternOption(const std::string& key, const Json& value) {
  const std::string& pattern = OptionText(key, value);
  if (pattern.empty()) return nullptr;
  const std::string fixed = FillPlaceholders(pattern, [](const Placeholder&) { return "x"; });
  if (fixed == pattern || fixed.find_first_of("{}") != std::string::npos) {
    Fail(Code::kInvalid, "the {} '{}' must name a column in braces, as in '{}'", key, pattern,
         key == "filename" ? "{title}" : "{watched_on:YYYY}");
  }
  return value;
}

Json ExcludeOption(Files& files, const Json& value) {
  Json folders = value.is_array() ? value : Json::array({value});
  for (Json& folder : folders) folder = FolderOption(files, "exclude", folder);
  return folders.empty() ? Json() : folders;
}

Json IgnoreOption(const Json& value) {
  Json entries = value.is_array() ? value : Json::array({value});
  for (const Json& entry : entries) OptionText("ignore", entry);
  return entries.empty() ? Json() : entries;
}

// The loader checks the rest.
Json TagOption(const Json& value) {
  std::string tag(Trim(OptionText("tag", value)));
  if (tag.starts_with('#')) tag.erase(0, 1);
  if (tag.empty()) Fail(Code::kInvalid, "the option 'tag' is empty; give one, such as book");
  return tag;
}

// What the entry holds for an option; null for nothing.
Json StoredOption(Files& files, const std::string& key, const Json& value) {
  if (value.is_null()) return nullptr;
  if (key == "description") return OptionText(key, value).empty() ? Json() : value;
  if (key == "folder") return FolderOption(files, key, value);
  if (key == "exclude") return ExcludeOption(files, value);
  if (key == "ignore") return IgnoreOption(value);
  if (key == "tag") return TagOption(value);
  if (key == "where") return value;
  if (key != "history") return PatternOption(key, value);
  if (!value.is_boolean() && value != "default") {
    Fail(Code::kInvalid, R"(the option 'history' must be true, false or "default", not {})",
         Dump(value));
  }
  return value.is_boolean() ? value : Json();
}

void SetOrErase(Json& map, const std::string& key, Json value) {
  if (!value.is_null()) {
    map[key] = std::move(value);
  } else if (map.is_object()) {
    map.erase(key);
  }
}

}  // namespace

std::string FolderOnDisk(Files& files, std::string_view text) {
  const std::string path = SafePath(text);
  std::string folder;
  for (std::string_view rest = path; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find('/'));
    const std::optional<FolderEntry> entry = EntryNamed(files, folder, name);
    if (!entry) {
      RequirePortable(rest);
      return JoinPath(folder, rest);
    }
    folder = JoinPath(folder, entry->name);
    if (entry->type != FileType::kFolder) {
      Fail(Code::kInvalid, "'{}' is a {}, not a folder; choose another", folder,
           entry->type == FileType::kSymlink ? "symlink" : "file");
    }
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
  }
  return folder;
}

std::string DefaultFilename(const Json& columns) {
  for (const std::string_view wanted : {"title", "name", "id"}) {
    for (const Json& column : columns) {
      const std::string name = column.value("name", "");
      const Json type = column.value("type", Json());
      if (SameName(name, wanted) && type != "list" && type != "json") return "{" + name + "}";
    }
  }
  return "";
}

Json WithTableOptions(Files& files, Json entry, const Json& options) {
  Json stored = entry.value("options", Json());
  for (const std::string key :
       {"filename", "partition", "folder", "tag", "where", "exclude", "ignore", "history"}) {
    if (options.contains(key)) SetOrErase(stored, key, StoredOption(files, key, options[key]));
  }
  if (options.contains("description")) {
    SetOrErase(entry, "description", StoredOption(files, "description", options["description"]));
  }
  if (stored != entry.value("options", Json())) {
    SetOrErase(entry, "options", stored.empty() ? Json() : stored);
  }
  return entry;
}

const std::string& OptionText(const std::string& key, const Json& value) {
  if (!value.is_string()) {
    Fail(Code::kInvalid, "the option '{}' must be text, not {}", key, Dump(value));
  }
  return value.get_ref<const std::string&>();
}

}  // namespace datanotes
