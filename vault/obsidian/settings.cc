#include "vault/obsidian/settings.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "platform/env.h"

namespace datanotes {
namespace {

std::string SettingsText(Files& files, const std::string& path) {
  constexpr size_t kMaxSettingsBytes = size_t{16} << 20;
  std::optional<FileContents> file = files.Read(path, kMaxSettingsBytes);
  if (file) return std::move(file->bytes);
  std::error_code error;
  const std::string target = env().RealPath(JoinPath(files.Root(), path), error);
  if (error) return {};
  file = env()
             .OpenFiles(std::string(FolderAbove(target)))
             ->Read(std::string(FileNameOf(target)), kMaxSettingsBytes);
  return file ? std::move(file->bytes) : std::string();
}

// One file of `.obsidian/`.
class SettingsFile {
 public:
  SettingsFile(Files& files, std::string_view name) : path_(JoinPath(".obsidian", name)) {
    const std::string text = SettingsText(files, path_);
    if (TrimUnseen(text).empty()) return;
    try {
      settings_ = ParseJson(text, "'" + path_ + "'");
    } catch (const Error& error) {
      Fail(Code::kInvalid, "{}; mend or delete that file", error.what());
    }
  }

  // What is not set, or not of that type, is empty.
  Json Get(const char* key, Json::value_t type) const {
    const auto value = settings_.find(key);
    return value != settings_.end() && value->type() == type ? *value : Json(type);
  }

  std::string Text(const char* key, std::string_view otherwise) const {
    const auto text = Get(key, Json::value_t::string).get<std::string>();
    return text.empty() ? std::string(otherwise) : text;
  }

  // Without slashes at its ends; "" if it is not set, or is the top.
  std::string Folder(const char* key) const {
    const std::string written = Text(key, "");
    std::string folder;
    for (const std::string_view name : NamesOfPath(Trim(written))) {
      if (name != ".") folder = JoinPath(folder, name);
    }
    return folder;
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  Json settings_;
};

}  // namespace

ExcludedFiles ExcludedFiles::Read(Files& files) {
  const SettingsFile app(files, "app.json");
  std::vector<std::string> entries;
  for (const Json& filter : app.Get("userIgnoreFilters", Json::value_t::array)) {
    if (filter.is_string()) entries.push_back(filter.get<std::string>());
  }
  try {
    return ExcludedFiles(std::move(entries));
  } catch (const Error& error) {
    Fail(error.code(), "'{}', under excluded files: {}", app.path(), error.what());
  }
}

ExcludedFiles::ExcludedFiles(std::vector<std::string> entries) : entries_(std::move(entries)) {
  for (const std::string& written : entries_) {
    const std::string_view entry = Trim(written);
    if (entry.size() <= 2 || !entry.starts_with('/') || !entry.ends_with('/')) {
      if (!entry.empty()) prefixes_.push_back(Fold(entry));
      continue;
    }
    const std::string_view pattern = entry.substr(1, entry.size() - 2);
    // Obsidian too passes over one that is malformed.
    if (!Regex::IsMalformed(pattern)) patterns_.emplace_back(pattern, Regex::Case::kIgnored);
  }
}

bool ExcludedFiles::Has(std::string_view path) const {
  if (empty()) return false;
  const std::string folded = Fold(path);
  const auto starts = [&](const std::string& prefix) { return folded.starts_with(prefix); };
  // Folding composes accents, as Obsidian does with each path, but also spells out the likes of ß.
  const auto finds = [&](const Regex& pattern) {
    return pattern.Finds(path) || (!IsAscii(path) && pattern.Finds(folded));
  };
  return std::ranges::any_of(prefixes_, starts) || std::ranges::any_of(patterns_, finds);
}

TemplateSettings TemplateSettings::Read(Files& files) {
  const SettingsFile templates(files, "templates.json");
  return {.folder = templates.Folder("folder"),
          .date_format = templates.Text("dateFormat", "YYYY-MM-DD"),
          .time_format = templates.Text("timeFormat", "HH:mm")};
}

bool TemplateSettings::Holds(std::string_view path) const {
  return !folder.empty() && IsUnder(Fold(path), Fold(folder));
}

std::string ReadTemplaterFolder(Files& files) {
  return SettingsFile(files, "plugins/templater-obsidian/data.json").Folder("templates_folder");
}

std::map<std::string, PropertyType> ReadPropertyTypes(Files& files) {
  using enum PropertyType;
  const std::map<std::string, PropertyType> known = {
      {"text", kText},     {"multitext", kList},    {"tags", kList}, {"aliases", kList},
      {"number", kNumber}, {"checkbox", kCheckbox}, {"date", kDate}, {"datetime", kDateTime}};
  const Json given = SettingsFile(files, "types.json").Get("types", Json::value_t::object);
  std::map<std::string, PropertyType> types;
  for (const auto& entry : given.items()) {
    if (!entry.value().is_string()) continue;
    const auto type = known.find(entry.value().get<std::string>());
    if (type != known.end()) types[Fold(entry.key())] = type->second;
  }
  return types;
}

std::string ReadNewLinkFormat(Files& files) {
  try {
    return SettingsFile(files, "app.json").Text("newLinkFormat", "shortest");
  } catch (const Error& error) {
    if (error.code() != Code::kInvalid) throw;
    return "shortest";
  }
}

}  // namespace datanotes
