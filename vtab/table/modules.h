#pragma once

#include "vault/schema/schema.h"
#include "vtab/host/grant.h"
#include "vtab/host/registry.h"

// The vault's tables and views as virtual tables. Each kind has a module for CREATE VIRTUAL TABLE,
// which takes a full name and, for what is published, its Publication; and one for registering
// under a table's own name.
namespace datanotes {

void AddNoteModules(Modules& modules);
// Views are read-only. If one cannot be served, CREATE fails, and any use of its name says why.
void AddViewModules(Modules& modules);

// Whether the view can be served, and reads no table or note that `grant` leaves out.
bool IsViewShared(const Schema& schema, const StoredView& view, const Grant& grant);

}  // namespace datanotes
