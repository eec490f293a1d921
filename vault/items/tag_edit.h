#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vault/items/tags.h"

namespace datanotes {

// An editor as body_edit.h describes. The properties never come to hold a tag twice: one that is
// renamed or added onto a tag that they have merges with it.
class TagEditor {
 public:
  struct Edit {
    std::optional<size_t> index;      // Among FindTags. Nullopt adds one to the property `tags`.
    std::optional<std::string> name;  // Nullopt deletes it.
  };

  explicit TagEditor(const Content& content) : content_(content), tags_(FindTags(content)) {}

  // A name may have its '#', and is written in the case in which it is given.
  Edit Update(size_t index, const std::optional<std::string>& name) const;
  static Edit Insert(std::string_view name);
  static Edit Delete(size_t index) { return {index, std::nullopt}; }

  std::string Apply(std::span<const Edit> edits) const;

 private:
  const Content& content_;
  std::vector<Tag> tags_;
};

}  // namespace datanotes
