#include "journal/operations/tables/definition/sql_types.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace datanotes {
namespace {

// By the first word of its name.
std::optional<Type> TypeNamed(const Token& word) {
  if (word.IsAny({"text", "char", "character", "varchar", "varchar2", "nchar", "nvarchar",
                  "varying", "native", "clob", "tinytext", "mediumtext", "longtext", "citext",
                  "uuid", "time", "timetz"})) {
    return Type::kString;
  }
  if (word.IsAny({"int", "tinyint", "smallint", "mediumint", "bigint", "int2", "int4", "int8",
                  "unsigned", "long", "short", "byte"})) {
    return Type::kInteger;
  }
  if (word.IsAny(
          {"real", "double", "float", "float4", "float8", "numeric", "decimal", "dec", "money"})) {
    return Type::kNumber;
  }
  if (IsSerialType(word)) return Type::kInteger;
  if (word.Is("bool")) return Type::kBoolean;
  if (word.IsAny({"timestamp", "timestamptz", "timestamp_ltz", "timestamp_ntz"})) {
    return Type::kDatetime;
  }
  if (word.IsAny({"jsonb", "variant", "map", "struct"})) return Type::kJson;
  return word.Is("array") ? Type::kList : ParseType(word.text);
}

// What may follow the first word, as in DOUBLE PRECISION and TIMESTAMP(3) WITH TIME ZONE.
bool IsTypeModifier(const Token& token) {
  return token.IsGroup() ||
         token.IsAny({"precision", "varying", "character", "char", "big", "int", "integer",
                      "unsigned", "signed", "with", "without", "local", "time", "zone"});
}

bool IsListSuffix(const Token& token) {
  return token.source == "[]" || token.IsAny({"list", "array"});
}

[[noreturn]] void FailUnknownType(std::string_view column, Tokens declared) {
  Fail(Code::kInvalid,
       "column '{}': a note cannot hold the type {}; use TEXT, INTEGER, REAL, BOOLEAN, DATE, "
       "DATETIME, ENUM('a', 'b'), LINK, LIST, LIST<type> or JSON",
       column, CutUtf8(SourceOf(declared), 100));
}

// What stands in the brackets of ARRAY<INT> or ENUM('a').
Tokens TypeArguments(Tokens declared) {
  if (At(declared, 1).IsGroup()) return declared[1].children;
  const bool angled = At(declared, 1).Is("<") && declared.size() > 3;
  return angled ? declared.subspan(2, declared.size() - 3) : Tokens();
}

// A type without its items, if it is a list.
ValueType OuterType(std::string_view column, Tokens declared) {
  if (declared.empty()) return {};
  if (declared.size() > 1 && IsListSuffix(declared.back())) return {.type = Type::kList};
  const std::optional<Type> type = TypeNamed(declared[0]);
  const bool generic = At(declared, 1).Is("<") && (type == Type::kList || type == Type::kJson);
  if (!type || !(generic || std::ranges::all_of(From(declared, 1), IsTypeModifier))) {
    FailUnknownType(column, declared);
  }
  ValueType outer{.type = *type};
  for (const Token& value : type == Type::kEnum ? TypeArguments(declared) : Tokens()) {
    if (!value.Is(",")) outer.values.push_back(value.Unquoted());
  }
  return outer;
}

}  // namespace

bool IsSerialType(const Token& word) { return word.IsAny({"serial", "smallserial", "bigserial"}); }

ValueType TypeFromSql(std::string_view column, Tokens declared) {
  ValueType type = OuterType(column, declared);
  if (type.type != Type::kList) return type;
  const bool suffixed = declared.size() > 1 && IsListSuffix(declared.back());
  ValueType items =
      OuterType(column, suffixed ? declared.first(declared.size() - 1) : TypeArguments(declared));
  type.items = items.type == Type::kList ? Type::kJson : items.type;
  type.values = std::move(items.values);
  return type;
}

}  // namespace datanotes
