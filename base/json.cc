#include "base/json.h"

#include <cstddef>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"

namespace datanotes {
namespace {

// Builds a value from the parser's events. The library's own builders have no limit on nesting, or
// take quadratic time over the keys of an object.
class JsonBuilder final : public Json::json_sax_t {
 public:
  explicit JsonBuilder(std::string_view what) : what_(what) {}

  Json Take() { return std::move(root_); }

  bool null() override { return Add(nullptr); }
  bool boolean(bool value) override { return Add(value); }
  bool number_integer(number_integer_t value) override { return Add(value); }
  bool number_unsigned(number_unsigned_t value) override { return Add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return Add(value); }
  bool string(string_t& value) override { return Add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return Start(); }
  bool start_array(size_t /*size*/) override { return Start(); }

  bool key(string_t& key) override {
    open_.back().keys.push_back(std::move(key));
    return true;
  }

  bool end_array() override { return End(std::move(open_.back().values)); }

  // Of a repeated key, the last value wins.
  bool end_object() override {
    auto& [keys, values] = open_.back();
    Json::object_t object;
    object.reserve(keys.size());
    std::unordered_map<std::string_view, Json*> slots;
    for (size_t i = 0; i < keys.size(); ++i) {
      Json*& slot = slots[keys[i]];
      if (slot == nullptr) slot = &object.emplace_back(keys[i], nullptr).second;
      *slot = std::move(values[i]);
    }
    return End(std::move(object));
  }

  bool parse_error(size_t /*at*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    std::string_view reason = error.what();
    reason = reason.substr(0, reason.find("; last read:"));  // That may be a password.
    Fail(Code::kInvalid, "{} is not valid JSON: {}", what_, reason.substr(reason.find(' ') + 1));
  }

 private:
  struct Open {
    std::vector<std::string> keys;
    Json::array_t values;
  };

  bool Add(Json value) {
    (open_.empty() ? root_ : open_.back().values.emplace_back()) = std::move(value);
    return true;
  }

  bool Start() {
    if (open_.size() >= kMaxNesting) {
      Fail(Code::kTooBig, "{} is nested deeper than {} levels; flatten it", what_, kMaxNesting);
    }
    open_.emplace_back();
    return true;
  }

  bool End(Json value) {
    open_.pop_back();
    return Add(std::move(value));
  }

  std::string_view what_;
  std::vector<Open> open_;
  Json root_;
};

}  // namespace

Json ParseJson(std::string_view text, std::string_view what) {
  // The parser would take it for the end, and drop the rest.
  if (text.find('\0') != std::string_view::npos) {
    Fail(Code::kInvalid, "{} is not valid JSON: it holds a NUL byte; write that as \\u0000", what);
  }
  JsonBuilder builder(what);
  Json::sax_parse(text, &builder);
  return builder.Take();
}

std::optional<bool> AsFlag(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (!json.is_number_integer() || json.get<uint64_t>() > 1) return std::nullopt;
  return json.get<uint64_t>() == 1;
}

bool FlagOption(const Json& options, std::string_view option, bool otherwise) {
  const auto given = options.find(option);
  if (given == options.end()) return otherwise;
  if (const auto flag = AsFlag(*given)) return *flag;
  Fail(Code::kInvalid, "the option '{}' must be true or false", option);
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace datanotes
