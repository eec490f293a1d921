
#include <string>
#include <utility>

#include "base/error.h"
#include "base/path.h"
#include "journal/operations/tables/metastore_edit.h"
#include "journal/operations/tables/table_operations.h"
#include "journal/operations/tables/table_options.h"
#include "vault/note/dates.h"

namespace datanotes {
namespace {

Json SettingsOf(const Config& config) {
  return {{"default_catalog", config.default_catalog},
          {"default_schema", config.default_schema},
          {"default_partition", config.default_partition},
          {"default_filename", config.default_filename},
          {"archive_folder", config.archive_folder},
          {"timezone", config.timezone},
          {"history", config.history},
          {"autolink", config.autolink},
          {"tool_calls", config.tool_calls}};
}

void CheckSetting(const std::string& key, const Json& value) {
  if (SettingsOf({}).at(key).is_boolean()) {
    if (value.is_boolean()) return;
    Fail(Code::kInvalid, "the option '{}' must be true or false, not {}", key, Dump(value));
  }
  const std::string& text = OptionText(key, value);
  if (key == "default_catalog") RequireIdentifier("catalog", text);
  if (key == "default_schema") RequireIdentifier("schema", text);
  if (key == "archive_folder" && (text.empty() || FileNameOf(SafePath(text)) != text)) {
    Fail(Code::kInvalid, "archive_folder must be the name of one folder, such as _archive");
  }
  if (key == "timezone" && !IsTimeZone(text)) {
    Fail(Code::kInvalid, "'{}' is no time zone; give an IANA name such as Europe/Rome", text);
  }
}

}  // namespace

Operation ConfigureDatabase(Edits& edits, const Json& settings) {
  const std::string start = EditableMetastore(edits.now().schema());
  std::string text = start;
  for (const auto& [key, value] : settings.items()) {
    if (value.is_null() || (key == "history" && value == "default")) {
      text = yaml::Remove(text, {"config", key});
    } else {
      CheckSetting(key, value);
      text = yaml::Set(text, {"config", key}, value);
    }
  }
  if (text != start) ProposeMetastore(edits, std::move(text));

  Config config = edits.now().schema().config;
  if (edits.now().schema().path.empty()) config.history = true;  // As the first table will have it.
  return {
      .op = "configure_database", .summary = "configure database", .answer = SettingsOf(config)};
}

}  // namespace datanotes
