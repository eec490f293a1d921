#pragma once

#include "base/problem.h"
#include "vault/yaml/node.h"

namespace datanotes {

// The format keeps keys that it does not know, so a slip of the pen would silently do nothing. This
// gives a problem for each key of a metastore that is nearly one that could stand in its place. Its
// `claim` is the full name of the table that it lies in, if any.
Problems FindMisspeltKeys(const yaml::Node& metastore);

}  // namespace datanotes
