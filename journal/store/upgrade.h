#pragma once

namespace datanotes {

class Store;

// Gives a store of format 1 the tables of sql/store.sql. Call it inside Store::Write. A process of
// the older release that has the store open can afterwards neither write it nor deliver from it.
void UpgradeFormat1(Store& store);

}  // namespace datanotes
