#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace datanotes {

// Keeps the order of keys. Finding a key is linear, so it is no index.
using Json = nlohmann::ordered_json;

// Throws an Error that names `what` if `text` is not JSON or nests past the limit.
Json ParseJson(std::string_view text, std::string_view what);

// Compact JSON. Bytes that are not UTF-8, as a file name may have, become U+FFFD.
std::string Dump(const Json& json);

// Whether it is null, "", [] or {}. Json::empty is false for "".
inline bool IsEmptyJson(const Json& json) {
  return json.is_string() ? json.get_ref<const std::string&>().empty() : json.empty();
}

// A boolean, or the 0 or 1 that json_object makes of one, since SQL has none. Else nullopt.
std::optional<bool> AsFlag(const Json& json);

// An option that must be true or false.
bool FlagOption(const Json& options, std::string_view option, bool otherwise = false);

// Builds an object from keys that are known to differ. Json itself would search for each key, and
// copy every value whenever it grows.
class ObjectBuilder {
 public:
  explicit ObjectBuilder(size_t most) { entries_.reserve(most); }
  void Add(std::string_view key, Json value) { entries_.emplace_back(key, std::move(value)); }
  Json Finish() { return std::move(entries_); }

 private:
  Json::object_t entries_;
};

}  // namespace datanotes
