#pragma once

#include <string>

#include "journal/columns/coded_column.h"
#include "vault/schema/schema.h"

namespace datanotes {

class Session;

// How a column's texts compare, where that is not by their bytes: datetimes as instants, and an
// ordered enum's values by their position.
struct Collation {
  std::string name;  // Empty for BINARY.
  Rank rank;
};

inline bool IsNumeric(Type type) {
  return type == Type::kInteger || type == Type::kNumber || type == Type::kBoolean;
}

inline const char* AffinityOf(Type type) {
  if (type == Type::kNumber) return "REAL";
  return IsNumeric(type) ? "INTEGER" : "TEXT";
}

Collation CollationOf(const Column& column);

// The column's type in a declaration, as in "TEXT COLLATE …". Registers the collation.
std::string DeclareType(Session& session, const Column& column, bool hidden);

// A type, which may be one of DeclareType, as a hidden column declares it.
std::string HideType(Session& session, const std::string& type);

}  // namespace datanotes
