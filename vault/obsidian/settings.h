#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/regex.h"
#include "platform/files.h"

// What a vault's `.obsidian/` says. Each call reads its file afresh, through symlinks, since vaults
// often share their settings so. A missing or empty file gives Obsidian's defaults. One that is
// unreadable or not JSON throws, naming it.
namespace datanotes {

// The setting "Excluded files".
class ExcludedFiles {
 public:
  static ExcludedFiles Read(Files& files);
  // Throws if a regex cannot be used here.
  explicit ExcludedFiles(std::vector<std::string> entries);

  const std::vector<std::string>& entries() const { return entries_; }
  bool empty() const { return prefixes_.empty() && patterns_.empty(); }
  // Whether `path` starts with an entry, or matches a `/regex/` anywhere. Case is ignored.
  bool Has(std::string_view path) const;

 private:
  std::vector<std::string> entries_;
  std::vector<std::string> prefixes_;  // Folded.
  std::vector<Regex> patterns_;
};

// The settings of the Templates plugin.
struct TemplateSettings {
  static TemplateSettings Read(Files& files);

  // Whether `path` lies below the folder, if there is one. Case is ignored.
  bool Holds(std::string_view path) const;

  std::string folder;  // "" for none.
  // In the tokens of Moment.js.
  std::string date_format;
  std::string time_format;
};

// Where the Templater plugin keeps its templates; "" for nowhere.
std::string ReadTemplaterFolder(Files& files);

enum class PropertyType : uint8_t { kText, kList, kNumber, kCheckbox, kDate, kDateTime };

// The type that each property has been given, by Fold(name). Those of plugins are left out.
std::map<std::string, PropertyType> ReadPropertyTypes(Files& files);

// "shortest", "relative" or "absolute". Any of them makes a right link, so here settings that are
// not JSON say nothing, as in Obsidian.
std::string ReadNewLinkFormat(Files& files);

}  // namespace datanotes
