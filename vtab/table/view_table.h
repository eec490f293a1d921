#pragma once

#include <cstdint>

#include "journal/sqlite/api.h"
#include "vault/schema/schema.h"
#include "vtab/host/grant.h"

// The metastore's views as read-only virtual tables.
namespace datanotes {

// For CREATE VIRTUAL TABLE … USING module('catalog.schema.view'). That fails if the view cannot be
// served.
const sqlite3_module& ViewModule();

// For registering under a view's name. If the view cannot be served, any use of that name says why.
const sqlite3_module& EponymousViewModule();

// Whether the view can be served, and reads no table or note that `grant` leaves out.
bool IsViewShared(const Schema& schema, const StoredView& view, const Grant& grant);

// Differs whenever the view would declare other columns.
uint64_t ViewLayoutDigest(const Schema& schema, const StoredView& view);

}  // namespace datanotes
