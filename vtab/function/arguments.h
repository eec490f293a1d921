#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "vault/note/value.h"

namespace datanotes {

// What every function declares. `datanotes_help` and the reference page are made from it.
struct Declaration {
  std::string name;
  std::vector<std::string> required;  // Positional arguments,
  std::vector<std::string> optional;  // then these,
  std::vector<std::string> options;   // then one JSON object with these keys and no others.
  std::string summary;
  std::string example;  // SQL that runs on the sample vault of the reference page.

  // As in clone_table(source, target [, point] [, options]).
  std::string Signature() const;
};

// The arguments of one call, by their declared names. Each error names the argument.
class Arguments {
 public:
  // Checks the count and the options' keys.
  Arguments(const Declaration& declaration, std::vector<Value> values);

  // How many were given, NULLs too, but not the options.
  size_t size() const { return values_.size(); }
  // Whether it was given, and is not NULL.
  bool Has(std::string_view name) const;
  // NULL if it was not given.
  Cell Get(std::string_view name) const;
  // These throw if it is missing or of another type.
  std::string Text(std::string_view name) const;
  int64_t Integer(std::string_view name) const;
  Json ParsedJson(std::string_view name) const;

  // An object; empty if none was given.
  const Json& options() const { return options_; }
  // An option that must be true or false.
  bool Flag(std::string_view option, bool otherwise = false) const;

 private:
  const Declaration* declaration_;
  std::vector<Value> values_;
  Json options_ = Json::object();
};

}  // namespace datanotes
