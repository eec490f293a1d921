#include "vtab/function/arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace datanotes {
namespace {

bool LooksLikeObject(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr && Trim(*text).starts_with('{');
}

Json ParseOptions(const Declaration& declaration, const Value& given) {
  if (IsNull(given)) return Json::object();
  Json options = ParseJson(ToText(Borrow(given)), "options");
  if (!options.is_object()) {
    Fail(Code::kInvalid, "options must be a JSON object, as in '{{\"{}\": …}}'",
         declaration.options.front());
  }
  for (const auto& option : options.items()) {
    if (std::count(declaration.options.begin(), declaration.options.end(), option.key()) == 0) {
      Fail(Code::kInvalid, "unknown option '{}'; the options are {}", option.key(),
           fmt::join(declaration.options, ", "));
    }
  }
  return options;
}

}  // namespace

std::string Declaration::Signature() const {
  std::string list = fmt::format("{}", fmt::join(required, ", "));
  std::vector<std::string> rest = optional;
  if (!options.empty()) rest.emplace_back("options");
  for (const std::string& argument : rest) {
    list += fmt::format(fmt::runtime(list.empty() ? "[{}]" : " [, {}]"), argument);
  }
  return fmt::format("{}({})", name, list);
}

Arguments::Arguments(const Declaration& declaration, std::vector<Value> values)
    : declaration_(&declaration), values_(std::move(values)) {
  const size_t positional = declaration.required.size() + declaration.optional.size();
  if (!declaration.options.empty() && values_.size() > declaration.required.size() &&
      (values_.size() == positional + 1 || LooksLikeObject(values_.back()))) {
    options_ = ParseOptions(declaration, values_.back());
    values_.pop_back();
  }
  if (values_.size() < declaration.required.size() || values_.size() > positional) {
    Fail(Code::kInvalid, "wrong number of arguments; call it as {}", declaration.Signature());
  }
}

bool Arguments::Has(std::string_view name) const { return !IsNull(Get(name)); }

Cell Arguments::Get(std::string_view name) const {
  const size_t required = declaration_->required.size();
  for (size_t i = 0; i < values_.size(); ++i) {
    if (name == (i < required ? declaration_->required[i] : declaration_->optional[i - required])) {
      return Borrow(values_[i]);
    }
  }
  return {};
}

std::string Arguments::Text(std::string_view name) const {
  const Cell given = Get(name);
  const auto* text = std::get_if<std::string_view>(&given);
  if (text == nullptr) {
    Fail(Code::kInvalid, "{} must be text; call it as {}", name, declaration_->Signature());
  }
  if (FindInvalidUtf8(*text) != std::string_view::npos) {
    Fail(Code::kInvalid, "{} must be UTF-8 text", name);
  }
  return std::string(*text);
}

int64_t Arguments::Integer(std::string_view name) const {
  const Conversion number = ValueFromSql({.type = Type::kInteger}, Get(name));
  if (IsNull(number.value)) {
    Fail(Code::kInvalid, "{} must be a whole number; call it as {}", name,
         declaration_->Signature());
  }
  return std::get<int64_t>(number.value);
}

Json Arguments::ParsedJson(std::string_view name) const { return ParseJson(Text(name), name); }

bool Arguments::Flag(std::string_view option, bool otherwise) const {
  return FlagOption(options_, option, otherwise);
}

}  // namespace datanotes
