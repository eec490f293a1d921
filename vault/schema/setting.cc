#include "vault/schema/setting.h"

#include <array>
#include <cstdint>

#include "base/path.h"
#include "vault/note/note.h"
#include "vault/schema/schema.h"

namespace datanotes {

std::string Setting::Text() const {
  if (node_->kind != yaml::Node::Kind::kScalar) {
    Reject("'{}' must be text; put it in quotes if it starts with a bracket or a brace", name_);
  }
  return node_->IsNull() ? std::string() : node_->scalar;
}

Value Setting::As(const ValueType& type) const {
  Conversion conversion = ValueFromYaml(type, *node_);
  if (!conversion.fault.empty()) Reject("'{}': {}", name_, conversion.fault);
  return std::move(conversion.value);
}

bool Setting::Flag() const { return As({.type = Type::kBoolean}) == Value(int64_t{1}); }

double Setting::Number() const {
  const Value value = As({.type = Type::kNumber});
  if (IsNull(value)) Reject("'{}' must be a number", name_);
  return std::get<double>(value);
}

std::string Setting::Path() const {
  const std::string text = Text();
  try {
    return SafePath(text);
  } catch (const Error& error) {
    Reject("'{}': {}", name_, error.what());
  }
}

void Setting::RequireMap() const {
  if (node_->kind != yaml::Node::Kind::kMap && !node_->IsNull()) {
    Reject("'{}' must be a map of 'key: value' entries", name_);
  }
}

Setting Setting::EntryAt(size_t child) const {
  const yaml::Node& key = node_->children[child];
  return {file_, key.scalar, key.line, node_->children[child + 1]};
}

std::vector<Setting> Setting::Entries() const {
  RequireMap();
  std::vector<Setting> entries;
  entries.reserve(node_->children.size() / 2);
  for (size_t i = 0; i < node_->children.size(); i += 2) entries.push_back(EntryAt(i));
  return entries;
}

std::vector<Setting> Setting::Items() const {
  if (node_->kind == yaml::Node::Kind::kMap)
    Reject("'{}' must be a list; start each item with '- '", name_);
  if (node_->IsNull()) return {};
  if (node_->kind == yaml::Node::Kind::kScalar) return {*this};
  std::vector<Setting> items;
  items.reserve(node_->children.size());
  for (const yaml::Node& item : node_->children) items.emplace_back(file_, name_, item.line, item);
  return items;
}

std::vector<std::string> Setting::Texts() const {
  std::vector<std::string> texts;
  for (const Setting& item : Items()) texts.push_back(item.Text());
  return texts;
}

std::optional<Setting> Setting::Find(std::string_view key) const {
  RequireMap();
  for (size_t i = 0; i < node_->children.size(); i += 2) {
    if (node_->children[i].scalar == key && !node_->children[i + 1].IsNull()) return EntryAt(i);
  }
  return std::nullopt;
}

std::vector<Setting> Setting::Named(std::string_view key) const {
  const std::optional<Setting> map = Find(key);
  if (!map) return {};
  std::vector<Setting> entries = map->Entries();
  for (const Setting& entry : entries) {
    if (!IsSchemaName(entry.name())) {
      entry.Reject(
          "'{}' is not a valid name among the {}; start with a lower-case letter, and use only "
          "lower-case letters, digits and '_'",
          entry.name(), key);
    }
  }
  return entries;
}

void Setting::RejectRetiredKeys() const {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kSuccessors{{
      {"comment", "description"},
      {"properties", "options"},
      {"defaults", "fields"},
      {"extends", "bases"},
      {"nullable", "required"},
  }};
  for (const auto& [retired, successor] : kSuccessors) {
    if (const std::optional<Setting> found = Find(retired)) {
      found->Reject("'{}' is a key of the format before 3.0; use '{}'", retired, successor);
    }
  }
}

}  // namespace datanotes
