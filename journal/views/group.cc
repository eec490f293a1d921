// A view's `group_by` and `aggregates`.

#include <fmt/format.h>

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "journal/views/clauses.h"
#include "vault/filter/operand.h"

namespace datanotes {
namespace {

// A list puts its row in one group for each distinct item.
ViewField Unnest(ViewBuilder& builder, ViewField list, size_t number, Relation& rows) {
  const auto distinct = [column = list.column](const ViewInput&, std::span<const Cell> value) {
    Json items = Json::array();
    std::set<Value> seen;
    for (const Value& item : ItemsOf(column.type, value[0])) {
      if (!seen.insert(Own(Comparable(column, Borrow(item)))).second) continue;
      items.push_back(ValueToJson({.type = column.type.items}, Borrow(item)));
    }
    return Dump(items);
  };
  rows.from +=
      fmt::format(" LEFT JOIN json_each({}) AS item{}", builder.Call(distinct, {list.sql}), number);
  list.column.type.type = std::exchange(list.column.type.items, Type::kString);
  list.sql = fmt::format("item{}.value", number);
  return list;
}

ViewField Extreme(ViewBuilder& builder, std::string_view function, ViewField field) {
  const Type type = field.column.type.type;
  if (type == Type::kDatetime || (type == Type::kEnum && field.column.ordered)) {
    // The value rides behind its instant or position, in digits that sort as text.
    field.sql = fmt::format("substr({}(printf('%016d', {} + 100000000000000) || {}), 17)", function,
                            builder.Comparable(field), field.sql);
  } else {
    field.sql = fmt::format("{}({})", function, field.sql);
  }
  return field;
}

ViewField Summarised(ViewBuilder& builder, std::string_view function, const ViewField& field) {
  const Column& column = field.column;
  if (function == "min" || function == "max") return Extreme(builder, function, field);
  if (function == "count") {
    return {{.type = {.type = Type::kInteger}}, fmt::format("count({})", field.sql)};
  }
  const Type type = column.type.type;
  if (type != Type::kInteger && type != Type::kNumber && type != Type::kBoolean &&
      !(type == Type::kEnum && column.ordered)) {
    Fail(Code::kInvalid, "{} needs numbers or an ordered enum, and '{}' is neither", function,
         column.name);
  }
  const bool whole = function == "sum" && type != Type::kNumber;
  return {{.type = {.type = whole ? Type::kInteger : Type::kNumber}},
          fmt::format("{}({})", function, builder.Comparable(field))};
}

class Grouping {
 public:
  Grouping(ViewBuilder& builder, Relation rows, const std::optional<ViewJoin>& join)
      : builder_(builder), rows_(std::move(rows)), join_(join) {}

  void AddKey(const std::string& text) {
    ViewField key = builder_.Expression(rows_, text);
    if (key.column.type.type == Type::kList) key = Unnest(builder_, key, keys_.size(), rows_);
    keys_.push_back(builder_.Comparable(key));
    // Of the spellings of one link or instant, show one that does not depend on the scan.
    Add({key.column, fmt::format("min({})", key.sql)});
  }

  void AddAggregate(const ViewQuery::Aggregate& aggregate) {
    if (aggregate.operand) {
      AddOverColumn(aggregate.function, Trim(*aggregate.operand));
    } else {
      Add({{.type = {.type = Type::kInteger}}, "count(*)"});
    }
    results_.back().column.name = aggregate.name;
  }

  Relation Finish() {
    std::string select = "SELECT NULL, NULL";
    for (const ViewField& field : inner_) select += ", " + field.sql;
    select += ViewBuilder::Source(rows_);
    if (!keys_.empty()) select += fmt::format(" GROUP BY {}", fmt::join(keys_, ", "));
    Relation groups = builder_.Step(select, inner_, nullptr);
    groups.fields = results_;
    return builder_.Seal(groups);
  }

 private:
  // Has the grouping step compute `field`, and answers with its name there.
  std::string Compute(ViewField field) {
    inner_.push_back(std::move(field));
    return ViewBuilder::StepColumn(inner_.size() - 1);
  }

  void Add(const ViewField& field) { results_.push_back({field.column, Compute(field)}); }

  void AddOverColumn(std::string_view function, std::string_view name) {
    if (!join_ || !name.starts_with(join_->field.column.name + ".")) {
      Add(Summarised(builder_, function, builder_.Field(rows_, name)));
      return;
    }
    // A joined row counts once in a group, however many of the group's rows it matches.
    const std::string matches =
        Compute({.sql = fmt::format("json_group_array(json({}))", join_->matches)});
    name.remove_prefix(join_->field.column.name.size() + 1);
    ViewField result =
        Summarised(builder_, function, builder_.Field({.table = join_->table}, name));
    result.sql = fmt::format(
        "(SELECT {} FROM (SELECT DISTINCT atom AS row_note FROM json_tree({}) WHERE atom NOTNULL))",
        result.sql, matches);
    results_.push_back(std::move(result));
  }

  ViewBuilder& builder_;
  Relation rows_;
  const std::optional<ViewJoin>& join_;
  std::vector<std::string> keys_;
  std::vector<ViewField> inner_;    // What the grouping step computes.
  std::vector<ViewField> results_;  // In terms of that.
};

}  // namespace

Relation GroupRows(ViewBuilder& builder, const ViewQuery& query, Relation rows,
                   const std::optional<ViewJoin>& join) {
  Grouping grouping(builder, std::move(rows), join);
  for (const ViewQuery::Text& key : query.group_by) grouping.AddKey(key.text);
  for (const ViewQuery::Aggregate& aggregate : query.aggregates) grouping.AddAggregate(aggregate);
  return grouping.Finish();
}

}  // namespace datanotes
