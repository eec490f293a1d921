#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "vault/yaml/node.h"

namespace datanotes::yaml {

enum class Dialect : uint8_t {
  kDocument,
  // A tag, or an anchor that no alias names, is a fault, as it is more often the start of a
  // sentence. The top map may repeat a key.
  kFrontMatter,
};

struct Fault {
  int line = 0;
  std::string reason;  // What is wrong and what to change.
};

struct Reading {
  Node root;
  std::optional<Fault> fault;
};

// The likely cause of a fault in `text`, if it has a no-break space where YAML needs a plain one.
// Its line counts from 0.
std::optional<Fault> BlameNoBreakSpace(std::string_view text);

// Reads the UTF-8 `text` from the offset `begin`, which starts line number `line`, to its end.
// Aliases are expanded, within a limit. Stops at the first fault.
Reading Read(std::string_view text, size_t begin, int line, Dialect dialect);

}  // namespace datanotes::yaml
