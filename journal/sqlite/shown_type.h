#pragma once

#include <string>

#include "journal/sqlite/collation.h"
#include "vault/note/value.h"

namespace datanotes {

// A column's type as clients see it. One that SQLite lacks is named before its affinity, as in
// DATE TEXT, since a bare DATE would be numeric.
inline std::string ShownTypeOf(Type type) {
  if (type == Type::kString || type == Type::kInteger || type == Type::kNumber)
    return AffinityOf(type);
  std::string name(TypeName(type));
  for (char& letter : name) letter = static_cast<char>(letter - 'a' + 'A');
  return name + ' ' + AffinityOf(type);
}

}  // namespace datanotes
