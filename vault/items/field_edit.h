#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "vault/items/fields.h"

namespace datanotes {

// An editor as body_edit.h describes. The items of a list share their key, so renaming one renames
// them all, and a list goes with its last item.
class FieldEditor {
 public:
  struct Edit {
    std::optional<size_t> index;     // Among FindFields. Nullopt adds one.
    std::optional<std::string> key;  // Nullopt leaves it, as it does the value.
    std::optional<Value> value;
    bool deletes = false;
    bool in_body = false;  // Of a new one.
  };
  enum class IfHeld : uint8_t { kRefuse, kReplace };

  explicit FieldEditor(const Content& content);

  // Refuses a key that another property has. Inline fields may share one.
  Edit Update(size_t index, const std::optional<Value>& key, std::optional<Value> value) const;
  // Adds a property, or an item to one that is a list. `if_held` is for one with a single value.
  Edit InsertProperty(const Value& key, Value value, IfHeld if_held) const;
  // Adds a line `key:: value` at the end.
  static Edit InsertLine(const Value& key, Value value);
  static Edit Delete(size_t index) { return {.index = index, .deletes = true}; }

  std::string Apply(std::span<const Edit> edits) const;

 private:
  const Property* FindProperty(const std::string& key) const;

  const Content& content_;
  std::vector<NoteField> fields_;
  std::unordered_map<std::string, const Property*> properties_;  // By folded key.
};

}  // namespace datanotes
