#pragma once

#include <string_view>

#include "journal/sqlite/tokens.h"
#include "vault/note/value.h"

namespace datanotes {

// The type that a column declares in the SQL of SQLite, Spark, Postgres or MySQL, or under our own
// names. None is a string. As in SQLite, a length or precision binds nothing. Throws, naming
// `column`, for a type that a note cannot hold.
ValueType TypeFromSql(std::string_view column, Tokens declared);

// Whether it names Postgres's integers that number themselves.
bool IsSerialType(const Token& word);

}  // namespace datanotes
