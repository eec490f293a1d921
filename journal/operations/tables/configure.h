#pragma once

#include "base/json.h"
#include "journal/draft/edits.h"

namespace datanotes {

// Changes these keys of the metastore's `config`, and answers all the settings. Null, or "default"
// for `history`, removes a key.
Operation ConfigureDatabase(Edits& edits, const Json& settings);

}  // namespace datanotes
