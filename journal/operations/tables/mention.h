#pragma once

#include <string>

#include "base/json.h"
#include "vault/schema/schema.h"
#include "vault/yaml/editor.h"

namespace datanotes {

// A place in the metastore that names a column or a table.
struct Mention {
  std::string what;  // As in "the CHECK short of main.public.film".
  yaml::Path path;
  Json written;                    // The value at `path`,
  Json renamed;                    // and that value under the new name.
  const Table* table = nullptr;    // Whose entry or base holds it; null for a view or unused base.
  const Column* column = nullptr;  // Whose definition holds it, if any.
};

}  // namespace datanotes
