#pragma once

#include "journal/draft/edits.h"

namespace datanotes {

// Makes a table, live or dropped, as it was at `version`: its definition and its rows, byte for
// byte. Later rows are archived. The table keeps today's name, and links keep their notes.
Operation RestoreTable(Edits& edits, const Version& version);

}  // namespace datanotes
