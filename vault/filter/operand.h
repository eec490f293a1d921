#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "base/json.h"
#include "vault/note/value.h"
#include "vault/schema/schema.h"

// The form in which the two sides of a condition meet: a datetime is its instant, an ordered enum
// its position, and a link its target's name.
namespace datanotes {

// A value of `column`, or an item of it if it is a list, in that form. It borrows from `item`.
Cell Comparable(const Column& column, const Cell& item);

// The same for an operand. An empty one is NULL. Throws if the column could never hold its like.
Value ComparableOperand(const Column& column, const Json& operand);

// Numbers by value and text by UTF-16 unit. Unordered if either is NULL or their kinds differ.
std::partial_ordering CompareCells(const Cell& a, const Cell& b);

// As Fold, and without accents.
std::string FoldAccents(std::string_view text);

// `operand` with {today}, {today-7d}, {now-24h} and their kin filled in. Throws at {this.…}.
Json FillTokens(const Json& operand, const std::string& zone);

}  // namespace datanotes
