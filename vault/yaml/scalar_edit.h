#pragma once

#include <string_view>
#include <vector>

#include "vault/yaml/lines.h"
#include "vault/yaml/node.h"

namespace datanotes::yaml {

// Turns `changes` to the value of the scalar `node` into splices of `text`, where it is written.
// Every other byte stays, with its escapes and folded lines, unless the scalar must gain quotes.
// The changes are in order, and each replaces text with no white space at either end.
// A JSON string is such a scalar too.
std::vector<Splice> SpliceScalar(std::string_view text, const Node& node, bool in_flow,
                                 std::vector<Splice> changes);

}  // namespace datanotes::yaml
