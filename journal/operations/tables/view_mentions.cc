#include "journal/operations/tables/view_mentions.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "journal/operations/tables/metastore_edit.h"
#include "vault/error.h"
#include "vault/filter/filter.h"
#include "vault/schema/expression.h"
#include "vault/text.h"

namespace datanotes {
namespace {

// What a query, a branch of its union or its join reads; empty if it names nothing.
std::string SourceName(const Json& part) {
  return part.contains("table") && part["table"].is_string() ? part["table"].get<std::string>()
                                                             : "";
}

// The branches of a query's union, or else the query itself.
template <typename Query>
std::vector<Query*> BranchesOf(Query& query) {
  if (!query.contains("union") || !query["union"].is_array()) return {&query};
  std::vector<Query*> branches;
  for (Query& branch : query["union"]) branches.push_back(&branch);
  return branches;
}

// What the names in one part of a query may mean.
struct ViewScope {
  std::set<const Table*> tables;
  std::set<std::string> made;  // The folded names of aggregates, which hide columns.
  std::set<const StoredView*> views;

  void AddAggregates(const Json& query) {
    if (!query.contains("aggregates")) return;
    for (const auto& entry : query["aggregates"].items()) made.insert(Fold(entry.key()));
  }

  void AddSources(const Schema& schema, const StoredView& view, const Json& part) {
    for (const Json* branch : BranchesOf(part)) {
      const std::string name = SourceName(*branch);
      if (const Table* table = schema.FindTableFrom(view.full_name, name)) {
        tables.insert(table);
      } else if (const StoredView* inner = schema.FindViewFrom(view.full_name, name)) {
        if (!views.insert(inner).second) continue;
        AddSources(schema, *inner, inner->query);
        AddAggregates(inner->query);
      } else if (name.starts_with("base:")) {
        AddHeirs(schema, name.substr(name.find(':') + 1));
      }
    }
  }

  void AddHeirs(const Schema& schema, const std::string& base) {
    for (const Table& table : schema.tables) {
      if (std::ranges::count(table.bases, base) > 0) tables.insert(&table);
    }
  }
};

// Renames one column throughout one view.
class ViewRenamer {
 public:
  ViewRenamer(const Schema& schema, const StoredView& view, const Table& table, size_t column,
              const std::string& to)
      : schema_(schema), view_(view), table_(table), column_(column), to_(to) {}

  Json Query() const {
    Json query = view_.query;
    for (Json* branch : BranchesOf(query)) {
      if (branch != &query) RenameIn(ScopeOf(*branch), *branch, {"columns"});
    }
    RenameIn(ScopeOf(query), query, {"columns", "expand", "group_by"});
    if (query.contains("order_by")) RenameKeys(OutputScope(), query["order_by"]);
    if (query.contains("join")) RenameInJoin(query["join"]);
    if (query.contains("aggregates")) {
      for (Json& aggregate : query["aggregates"]) RenameInAggregate(aggregate);
    }
    return query;
  }

  Json Labels(const Json& labels) const { return WithKeysRenamed(OutputScope(), labels); }

 private:
  ViewScope ScopeOf(const Json& part) const {
    ViewScope scope;
    scope.AddSources(schema_, view_, part);
    return scope;
  }

  ViewScope OutputScope() const {
    ViewScope scope = ScopeOf(view_.query);
    scope.AddAggregates(view_.query);
    return scope;
  }

  Json RenamedFilter(const ViewScope& scope, const Json& filter) const {
    const std::string& from = table_.columns[column_].name;
    if (scope.made.contains(Fold(from))) return filter;
    Json renamed = filter;
    bool means_another = false;
    for (const Table* source : scope.tables) {
      const std::optional<size_t> namesake = source->FindColumn(from);
      if (FilterReads(*source, filter, table_, column_)) {
        renamed = RenameInFilter(*source, filter, table_, column_, to_);
      } else if (namesake && FilterReads(*source, filter, *source, *namesake)) {
        means_another = true;
      }
    }
    if (means_another && renamed != filter) {
      Fail(Code::kConstraint,
           "the view {} reads '{}' from several tables under that one name; change the view first",
           view_.full_name, from);
    }
    return renamed;
  }

  // `text` is a column or a link path, perhaps after '-' or inside date().
  std::string RenamedKey(const ViewScope& scope, std::string text) const {
    std::string_view key = Trim(text).substr(Trim(text).starts_with('-') ? 1 : 0);
    if (key.empty()) return text;
    const std::optional<Expression> expression = ParseExpression(key);
    if (expression && expression->form == Expression::Form::kDate)
      key = expression->columns.front();
    const Json renamed = RenamedFilter(scope, Json::object({{key, nullptr}}));
    return text.replace(static_cast<size_t>(key.data() - text.data()), key.size(),
                        renamed.begin().key());
  }

  // A list of keys, or one alone.
  void RenameKeys(const ViewScope& scope, Json& keys) const {
    for (Json& key : keys) {
      if (key.is_string()) key = RenamedKey(scope, key.get<std::string>());
    }
  }

  Json WithKeysRenamed(const ViewScope& scope, const Json& map) const {
    if (!map.is_object()) return map;
    Json renamed = Json::object();
    for (const auto& [key, value] : map.items()) renamed[RenamedKey(scope, key)] = value;
    return renamed;
  }

  void RenameIn(const ViewScope& scope, Json& part, const std::vector<std::string>& lists) const {
    if (part.contains("where")) part["where"] = RenamedFilter(scope, part["where"]);
    for (const std::string& list : lists) {
      if (part.contains(list)) RenameKeys(scope, part[list]);
    }
  }

  void RenameInJoin(Json& join) const {
    RenameIn(ScopeOf(join), join, {"columns", "on"});
    if (join.contains("on")) join["on"] = WithKeysRenamed(ScopeOf(view_.query), join["on"]);
  }

  // As in "sum:price", or "avg:films.rating" over the join called films.
  void RenameInAggregate(Json& aggregate) const {
    const std::string text = aggregate.is_string() ? aggregate.get<std::string>() : "";
    const size_t colon = text.find(':');
    if (colon == std::string::npos) return;
    const Json join = view_.query.value("join", Json());
    const Table* joined = schema_.FindTableFrom(view_.full_name, SourceName(join));
    const size_t dot = text.find('.', colon);
    const bool of_join =
        joined != nullptr && dot != std::string::npos &&
        join.value("as", Json(joined->name)) == Trim(text.substr(colon + 1, dot - colon - 1));
    const size_t start = (of_join ? dot : colon) + 1;
    aggregate = text.substr(0, start) +
                RenamedKey(ScopeOf(of_join ? join : view_.query), text.substr(start));
  }

  const Schema& schema_;
  const StoredView& view_;
  const Table& table_;
  size_t column_;
  const std::string& to_;
};

void AddIfChanged(std::vector<Mention>& mentions, const StoredView& view, const std::string& key,
                  const Json& value, Json renamed) {
  if (renamed == value) return;
  yaml::Path path = view.location;
  path.push_back(key);
  mentions.push_back({"the view " + view.full_name, std::move(path), value, std::move(renamed)});
}

}  // namespace

std::vector<Mention> ColumnMentionsInViews(const Schema& schema, const Table& table, size_t column,
                                           const std::string& new_name) {
  std::vector<Mention> mentions;
  const Json metastore = schema.views.empty() ? Json() : MetastoreJson(schema.text);
  for (const StoredView& view : schema.views) {
    if (!view.query.is_object()) continue;
    const ViewRenamer renamer(schema, view, table, column, new_name);
    AddIfChanged(mentions, view, "query", view.query, renamer.Query());
    const Json labels = EntryAt(metastore, view.location).value("labels", Json());
    AddIfChanged(mentions, view, "labels", labels, renamer.Labels(labels));
  }
  return mentions;
}

std::vector<Mention> TableMentionsInViews(const Schema& schema, const Table& table,
                                          const std::string& new_full_name) {
  std::vector<Mention> mentions;
  for (const StoredView& view : schema.views) {
    const auto rename = [&](Json& part) {
      const bool names_it = schema.FindTableFrom(view.full_name, SourceName(part)) == &table;
      if (names_it) part["table"] = new_full_name;
      return names_it;
    };
    Json query = view.query;
    for (Json* branch : BranchesOf(query)) rename(*branch);
    // A join is called after its table, and the view's columns and aggregates keep that name.
    if (query.contains("join") && rename(query["join"])) query["join"].emplace("as", table.name);
    AddIfChanged(mentions, view, "query", view.query, std::move(query));
  }
  return mentions;
}

}  // namespace datanotes
