#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "base/json.h"

namespace datanotes {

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
