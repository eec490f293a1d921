#include "vault/filter/condition.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <compare>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "vault/filter/operand.h"
#include "vault/note/links.h"

namespace datanotes {
namespace {

constexpr auto kOperators = std::to_array<std::string_view>(
    {"eq", "ne", "in", "lt", "lte", "gt", "gte", "exists", "contains", "icontains", "within"});

bool IsEmptyOperand(const Json& operand) {
  return operand.is_null() ||
         (operand.is_string() && operand.get_ref<const std::string&>().empty()) ||
         (operand.is_array() && operand.empty());
}

std::string OperandText(const Column& column, std::string_view name, const Json& operand) {
  if (operand.is_structured() || operand.is_null()) {
    Fail(Code::kInvalid, "'{}' on column '{}' takes text, not {}", name, column.name,
         Dump(operand));
  }
  return operand.is_string() ? operand.get<std::string>() : Dump(operand);
}

// Equality in which the order of a map's keys does not count.
bool SameJson(const Json& a, const Json& b) {
  if (!a.is_structured() || a.type() != b.type() || a.size() != b.size()) return a == b;
  if (a.is_array()) return std::equal(a.begin(), a.end(), b.begin(), SameJson);
  for (auto entry = a.begin(); entry != a.end(); ++entry) {
    const auto other = b.find(entry.key());
    if (other == b.end() || !SameJson(*entry, *other)) return false;
  }
  return true;
}

// A JSON number or string; NULL for anything else. It borrows from `json`.
Cell JsonScalar(const Json& json) {
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return std::string_view(json.get_ref<const std::string&>());
  return {};
}

// Whether a value, or an item of a list, equals `operand`.
ValueTest ItemEquals(const Column& column, const Json& operand) {
  if (column.type.element() == Type::kJson) {
    return [operand](const Cell& item) {
      return SameJson(operand, ValueToJson({.type = Type::kJson}, item));
    };
  }
  return [&column, wanted = ComparableOperand(column, operand)](const Cell& item) {
    return std::is_eq(CompareCells(Comparable(column, item), Borrow(wanted)));
  };
}

ValueTest AnyItem(const Column& column, ValueTest test) {
  if (column.type.type != Type::kList) {
    return [test = std::move(test)](const Cell& value) { return !IsNull(value) && test(value); };
  }
  return [&column, test = std::move(test)](const Cell& value) {
    const std::vector<Value> items = ItemsOf(column.type, value);
    return std::any_of(items.begin(), items.end(), [&](const Value& v) { return test(Borrow(v)); });
  };
}

ValueTest Equals(const Column& column, const Json& operand) {
  if (IsEmptyOperand(operand)) return [](const Cell& value) { return IsNull(value); };
  if (column.type.type != Type::kList) return ItemEquals(column, operand);
  if (!operand.is_array()) return [](const Cell& /*value*/) { return false; };
  std::vector<ValueTest> tests;
  for (const Json& item : operand) tests.push_back(ItemEquals(column, item));
  return [&column, tests = std::move(tests)](const Cell& value) {
    const std::vector<Value> items = ItemsOf(column.type, value);
    return std::equal(items.begin(), items.end(), tests.begin(), tests.end(),
                      [](const Value& item, const ValueTest& test) { return test(Borrow(item)); });
  };
}

ValueTest IsOneOf(const Column& column, const Json& operand) {
  if (!operand.is_array()) {
    Fail(Code::kInvalid, "'in' on column '{}' takes a list, not {}", column.name, Dump(operand));
  }
  std::vector<ValueTest> tests;
  for (const Json& item : operand) tests.push_back(Equals(column, item));
  return [tests = std::move(tests)](const Cell& value) {
    return std::any_of(tests.begin(), tests.end(), [&](const ValueTest& t) { return t(value); });
  };
}

ValueTest Orders(const Column& column, std::string_view name, const Json& operand) {
  if (column.type.type == Type::kList || operand.is_structured() || IsEmptyOperand(operand)) {
    Fail(Code::kInvalid, "'{}' compares two single values, so it cannot compare '{}' with {}", name,
         column.name, Dump(operand));
  }
  const auto accepts = [below = name.starts_with('l'),
                        equal = name.ends_with('e')](std::partial_ordering order) {
    return (equal && std::is_eq(order)) || (below ? std::is_lt(order) : std::is_gt(order));
  };
  if (column.type.type == Type::kJson) {
    return [&column, operand, accepts](const Cell& value) {
      const Json json = ValueToJson(column.type, value);
      return accepts(CompareCells(JsonScalar(json), JsonScalar(operand)));
    };
  }
  Value bound = ComparableOperand(column, operand);
  if (column.ordered && !std::holds_alternative<int64_t>(bound)) {
    if (!operand.is_number()) {
      Fail(Code::kInvalid, "bad operand for column '{}': {} is not one of {}", column.name,
           Dump(operand), fmt::join(column.type.values, ", "));
    }
    bound = operand.get<double>();  // A position.
  }
  return [&column, bound = std::move(bound), accepts](const Cell& value) {
    return accepts(CompareCells(Comparable(column, value), Borrow(bound)));
  };
}

bool HasSubstring(const Cell& value, std::string_view part) {
  const auto* text = std::get_if<std::string_view>(&value);
  return text != nullptr && text->find(part) != std::string_view::npos;
}

ValueTest Contains(const Column& column, const Json& operand) {
  if (column.type.type == Type::kList) return AnyItem(column, ItemEquals(column, operand));
  if (column.type.type != Type::kJson) {
    return [part = OperandText(column, "contains", operand)](const Cell& value) {
      return HasSubstring(value, part);
    };
  }
  return [&column, operand](const Cell& value) {
    const Json json = ValueToJson(column.type, value);
    if (!json.is_array()) {
      return operand.is_string() && HasSubstring(JsonScalar(json), operand.get<std::string>());
    }
    return std::any_of(json.begin(), json.end(),
                       [&](const Json& item) { return SameJson(operand, item); });
  };
}

ValueTest ContainsLoosely(const Column& column, const Json& operand) {
  const bool links = column.type.element() == Type::kLink;
  std::string part = FoldAccents(OperandText(column, "icontains", operand));
  return AnyItem(column, [links, part = std::move(part)](const Cell& item) {
    const std::string text = ToText(item);
    return FoldAccents(links ? LinkName(text) : text).find(part) != std::string::npos;
  });
}

// Whether `row` is the note at `path` or lies below it. Hand edits can make a cycle.
bool Descends(std::unique_ptr<Row> row, std::string_view path, const Table& table, size_t parent,
              const Neighbours& neighbours) {
  std::unordered_set<std::string> seen;
  while (row && seen.emplace(row->path()).second) {
    if (row->path() == path) return true;
    const Cell link = row->cell(parent);
    if (IsNull(link)) break;
    row = neighbours.Follow(row->path(), table.columns[parent], ToText(link));
  }
  return false;
}

size_t HierarchyOf(const Column& column) {
  for (size_t i = 0; column.ref != nullptr && i < column.ref->columns.size(); ++i) {
    if (column.ref->columns[i].hierarchy) return i;
  }
  Fail(Code::kInvalid,
       "'within' needs a link column whose 'ref' table has a hierarchy column, and '{}' is not one",
       column.name);
}

Condition Within(const Column& column, const Json& operand) {
  return [&column, parent = HierarchyOf(column), name = OperandText(column, "within", operand)](
             const Cell& value, const Row& row, const Neighbours& neighbours) {
    const std::unique_ptr<Row> top = neighbours.FindRow(*column.ref, name);
    if (!top) {
      Fail(Code::kInvalid,
           "'within' names '{}', which is no row of '{}'; give a row's name or path", name,
           column.ref->sql_name);
    }
    const std::vector<Value> links = ItemsOf(column.type, value);
    return std::any_of(links.begin(), links.end(), [&](const Value& link) {
      return Descends(neighbours.Follow(row.path(), column, ToText(Borrow(link))), top->path(),
                      *column.ref, parent, neighbours);
    });
  };
}

}  // namespace

ValueTest CompileValueTest(const Column& column, std::string_view name, const Json& operand) {
  if (!IsFilterOperator(name)) {
    Fail(Code::kInvalid, "unknown operator '{}' on column '{}'; the operators are: {}", name,
         column.name, fmt::join(kOperators, ", "));
  }
  if (name == "eq") return Equals(column, operand);
  if (name == "ne") return std::not_fn(Equals(column, operand));
  if (name == "in") return IsOneOf(column, operand);
  if (name == "contains") return Contains(column, operand);
  if (name == "icontains") return ContainsLoosely(column, operand);
  if (name == "exists") {
    return [exists = MustExist(column.name, operand)](const Cell& value) {
      return IsNull(value) != exists;
    };
  }
  return Orders(column, name, operand);
}

bool MustExist(std::string_view key, const Json& operand) {
  if (const auto flag = AsFlag(operand)) return *flag;
  Fail(Code::kInvalid, "'exists' on '{}' takes true or false, not {}", key, Dump(operand));
}

const Json& FiltersUnder(std::string_view name, const Json& filters) {
  if (!filters.is_array() || filters.empty()) {
    Fail(Code::kInvalid, "'{}' takes a list of one or more filters, not {}", name, Dump(filters));
  }
  return filters;
}

bool IsFilterOperator(std::string_view name) {
  return std::find(kOperators.begin(), kOperators.end(), name) != kOperators.end();
}

Condition CompileCondition(const Column& column, std::string_view name, const Json& operand) {
  if (name == "within") return Within(column, operand);
  return [test = CompileValueTest(column, name, operand)](const Cell& value, const Row& /*row*/,
                                                          const Neighbours& /*neighbours*/) {
    return test(value);
  };
}

}  // namespace datanotes
