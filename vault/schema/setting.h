#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "vault/note/value.h"
#include "vault/yaml/node.h"

namespace datanotes {

// One entry or list item of the metastore, which knows its file and line. Each way of reading it
// throws "<path>:<line>: <reason>" if it has another shape. It borrows the path and the nodes.
class Setting {
 public:
  Setting(std::string_view file, std::string_view name, int line, const yaml::Node& node)
      : file_(file), name_(name), line_(line), node_(&node) {}

  // Its key; for a list item, the list's.
  std::string_view name() const { return name_; }
  const yaml::Node& node() const { return *node_; }

  std::string Text() const;
  bool Flag() const;
  double Number() const;
  // Its text as a path of the vault.
  std::string Path() const;
  Value As(const ValueType& type) const;

  // Of a map. Null has none.
  std::vector<Setting> Entries() const;
  // Of a list. Null has none, and a scalar is its own one item.
  std::vector<Setting> Items() const;
  std::vector<std::string> Texts() const;
  // Nullopt if the key is absent or its value null.
  std::optional<Setting> Find(std::string_view key) const;
  // The entries of the map under `key`, whose keys must be names as IsSchemaName has them.
  std::vector<Setting> Named(std::string_view key) const;

  template <typename... Args>
  std::string Placed(fmt::format_string<Args...> reason, Args&&... args) const {
    return fmt::format("{}:{}: {}", file_, line_, fmt::format(reason, std::forward<Args>(args)...));
  }
  template <typename... Args>
  [[noreturn]] void Reject(fmt::format_string<Args...> reason, Args&&... args) const {
    throw Error(Code::kInvalid, Placed(reason, std::forward<Args>(args)...));
  }
  // Rejects a map that has a key of the format before 3.0.
  void RejectRetiredKeys() const;

 private:
  void RequireMap() const;
  Setting EntryAt(size_t child) const;

  std::string_view file_;
  std::string_view name_;
  int line_;
  const yaml::Node* node_;
};

}  // namespace datanotes
