#pragma once

#include <memory>
#include <vector>

#include "journal/snapshot/snapshot.h"

namespace datanotes {

// The way from one committed snapshot to a later one.
struct Advance {
  Head head;
  std::shared_ptr<const Catalog> catalog;
  std::vector<Change> changes;
};

// What other processes have added to the log since `snapshot`. The log holds no stamps, so these
// records have none. Without the store's lock, check afterwards that the head has not moved.
Advance ReadAdvance(const Snapshot& snapshot);

}  // namespace datanotes
