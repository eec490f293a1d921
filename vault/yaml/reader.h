#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "vault/yaml/lines.h"
#include "vault/yaml/node.h"

namespace datanotes::yaml {

enum class Dialect : uint8_t {
  kDocument,
  // A tag, or an anchor that no alias names, is a fault, as it is more often the start of a
  // sentence. The top map may repeat a key.
  kFrontMatter,
};

struct Reading {
  Node root;
  std::optional<Fault> fault;
};

// Reads the UTF-8 `text` from the offset `begin`, which starts line number `line`, to its end.
// Aliases are expanded, within a limit. Stops at the first fault.
Reading Read(std::string_view text, size_t begin, int line, Dialect dialect);

// Reads one whole document, such as the metastore; a blank one is a null scalar. Aliases are
// expanded, within the limits. A syntax error or a repeated key throws "<name>:<line>: <reason>".
Node ParseDocument(std::string_view text, std::string_view name);

}  // namespace datanotes::yaml
