#pragma once

#include "base/error.h"
#include "journal/views/program.h"
#include "vault/schema/schema.h"

namespace datanotes {

// Throws, naming the view and saying why, if it cannot be served. {today} and {now} are read here.
ViewProgram TranslateView(const Schema& schema, const StoredView& view);

[[noreturn]] void RefuseView(const Schema& schema, const StoredView& view, const Error& why);

}  // namespace datanotes
