#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "journal/links/resolve.h"
#include "journal/snapshot/snapshot.h"
#include "vault/schema/schema.h"

namespace datanotes {

// The state of the vault that a view is read in.
struct ViewInput {
  const Snapshot& snapshot;
  const Neighbours& neighbours;
};

// What SQL cannot say of notes: a filter, a link path, an enum's order.
using ViewHelper = std::function<Value(const ViewInput& input, std::span<const Cell> arguments)>;

// A column of a view, or of a step towards one.
struct ViewField {
  Column column;  // Its name and type, and what decides how it compares.
  std::string sql;
  bool hidden = false;
};

// What a view reads, other than through its Neighbours.
struct ViewReach {
  std::set<std::string> tables;  // By full name.
  bool notes = false;            // Any note at all.
};

// A view as one SELECT. It reads no table, only its helpers, through helper(index, arguments…), and
// has no text of the user's in it. It borrows from the schema.
struct ViewProgram {
  std::string sql;
  std::vector<ViewField> fields;
  std::vector<ViewHelper> helpers;
  ViewReach reach;
};

// Runs it in a scratch database, so that it neither sees nor disturbs the host's. The program must
// have been made from the snapshot's schema, and runs once.
std::vector<std::vector<Value>> RunView(const ViewProgram& program, const ViewInput& input);

}  // namespace datanotes
