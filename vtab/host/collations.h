#pragma once

#include <string>

#include "journal/sqlite/collation.h"
#include "vault/schema/schema.h"

namespace datanotes {

class Session;

// As in "TEXT COLLATE …". Registers the collation.
std::string CollatedType(Session& session, const std::string& type, const Collation& collation);
// The same for the column's type in a declaration.
std::string DeclareType(Session& session, const Column& column, bool hidden);

// The same for a column of a table or view, with its ShownTypeOf.
std::string DeclareShownType(Session& session, const Column& column, bool hidden);

// A type, which may be one of DeclareType, as a hidden column declares it.
std::string HideType(Session& session, const std::string& type);

}  // namespace datanotes
