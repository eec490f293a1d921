#include "vault/filter/filter.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "vault/filter/condition.h"
#include "vault/filter/operand.h"

namespace datanotes {
namespace {

using Predicate = std::function<bool(const Row&, const Neighbours&)>;

// Whether `test` is a map of operators. On a json column any other map is a value.
bool HasOperators(const Column& column, const Json& test) {
  if (!test.is_object()) return false;
  if (column.type.type != Type::kJson) return true;
  for (const auto& entry : test.items()) {
    if (!IsFilterOperator(entry.key())) return false;
  }
  return !test.empty();
}

class FilterCompiler {
 public:
  FilterCompiler(const Schema& schema, const Table& table, Filter::Use use)
      : schema_(schema), table_(table), use_(use) {}

  // The top is at depth 1.
  Predicate Compile(const Json& filter, int depth) {
    if (depth > kMaxNesting) {
      Fail(Code::kTooBig, "the filter is nested deeper than {} levels; flatten it", kMaxNesting);
    }
    if (!filter.is_object() || (filter.empty() && depth == 1 && use_ == Filter::Use::kCheck)) {
      Fail(Code::kInvalid,
           R"(a filter is a map of conditions, such as {{"n": {{"gt": 0}}}}, not {})",
           Dump(filter));
    }
    std::vector<Predicate> parts;
    for (const auto& entry : filter.items()) {
      const std::string& name = entry.key();
      if (name == "not") {
        parts.emplace_back(std::not_fn(Compile(entry.value(), depth + 1)));
      } else if (name == "and" || name == "or") {
        parts.push_back(CompileList(name, entry.value(), depth + 1));
      } else {
        parts.push_back(CompileTest(name, entry.value(), depth == 1));
      }
    }
    return Combine(std::move(parts), false);
  }

  std::vector<std::vector<Hop>> TakeChains() { return std::move(chains_); }

 private:
  bool IsQuery() const { return use_ == Filter::Use::kQuery; }

  Predicate CompileList(const std::string& name, const Json& filters, int depth) {
    std::vector<Predicate> parts;
    for (const Json& filter : FiltersUnder(name, filters)) parts.push_back(Compile(filter, depth));
    return Combine(std::move(parts), name == "or");
  }

  Predicate CompileTest(const std::string& name, const Json& test, bool top) {
    const FilterKey key = ResolveKey(table_, name, IsQuery());
    if (!key.fault.empty()) throw Error(Code::kInvalid, key.fault);
    if (!IsQuery() && !key.column &&
        (key.extra == Extra::kFileModified || key.extra == Extra::kFileBacklinkCount)) {
      Fail(Code::kInvalid, "a rule cannot read '{}', which changes while the row does not", name);
    }
    Predicate predicate = OnOwnRow(key, CompileConditions(key.described(), test));
    if (!key.hops.empty()) predicate = ThroughLinks(key.hops, std::move(predicate));
    const std::optional<size_t> first = key.hops.empty() ? key.column : key.hops.front().column;
    if (!top || use_ != Filter::Use::kCheck || !first) return predicate;
    return [column = *first, predicate = std::move(predicate)](const Row& row,
                                                               const Neighbours& neighbours) {
      return IsNull(row.cell(column)) || predicate(row, neighbours);
    };
  }

  std::vector<Condition> CompileConditions(const Column& column, const Json& test) const {
    if (!HasOperators(column, test)) return {CompileOperator(column, "eq", test)};
    if (test.empty()) {
      Fail(Code::kInvalid, "the condition on '{}' is empty; give it an operator", column.name);
    }
    std::vector<Condition> conditions;
    for (const auto& entry : test.items()) {
      conditions.push_back(CompileOperator(column, entry.key(), entry.value()));
    }
    return conditions;
  }

  Condition CompileOperator(const Column& column, std::string_view name,
                            const Json& operand) const {
    if (IsQuery()) {
      return CompileCondition(column, name, FillTokens(operand, schema_.config.timezone));
    }
    if (name == "within") {
      Fail(Code::kInvalid,
           "'within' is not usable in a CHECK or another rule; follow the links "
           "one by one, as in parent.parent");
    }
    return CompileCondition(column, name, operand);
  }

  static Predicate OnOwnRow(const FilterKey& key, std::vector<Condition> conditions) {
    return [key, conditions = std::move(conditions)](const Row& row, const Neighbours& neighbours) {
      std::string scratch;
      const Cell value = ReadKey(key, row, neighbours, scratch);
      return std::all_of(conditions.begin(), conditions.end(),
                         [&](const Condition& holds) { return holds(value, row, neighbours); });
    };
  }

  Predicate ThroughLinks(const std::vector<Hop>& hops, Predicate predicate) {
    std::vector<size_t> columns;
    for (auto hop = hops.begin(); hop != hops.end(); ++hop) {
      columns.push_back(hop->column);
      if (chained_.insert(columns).second) chains_.emplace_back(hops.begin(), hop + 1);
    }
    return [hops, any = IsQuery(), predicate = std::move(predicate)](const Row& row,
                                                                     const Neighbours& neighbours) {
      const Linked linked = FollowHops(hops, row, neighbours);
      const auto matches = [&](const auto& target) { return predicate(*target, neighbours); };
      if (any) return std::any_of(linked.rows.begin(), linked.rows.end(), matches);
      return linked.complete && std::all_of(linked.rows.begin(), linked.rows.end(), matches);
    };
  }

  const Schema& schema_;
  const Table& table_;
  Filter::Use use_;
  std::vector<std::vector<Hop>> chains_;
  std::set<std::vector<size_t>> chained_;  // The columns of each chain.
};

}  // namespace

struct Filter::Compiled {
  Predicate predicate;
  std::vector<std::vector<Hop>> chains;
};

Filter::Filter(const Schema& schema, const Table& table, const Json& filter, Use use) {
  FilterCompiler compiler(schema, table, use);
  Predicate predicate = compiler.Compile(filter, 1);
  compiled_ =
      std::make_shared<const Compiled>(Compiled{std::move(predicate), compiler.TakeChains()});
}

bool Filter::Matches(const Row& row, const Neighbours& neighbours) const {
  return compiled_->predicate(row, neighbours);
}

const std::vector<std::vector<Hop>>& Filter::chains() const { return compiled_->chains; }

}  // namespace datanotes
