#pragma once

#include "platform/linux/descriptor.h"

namespace datanotes {

// Whether some process has `file` open to write at a place past its start, and not at whatever is
// its end by then. Slow, and blind to the processes that this user may not inspect.
bool HasPlacedWriter(const Descriptor& file);

}  // namespace datanotes
