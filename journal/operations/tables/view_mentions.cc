
#include <algorithm>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "journal/operations/tables/mentions.h"
#include "journal/operations/tables/metastore_edit.h"
#include "vault/filter/filter.h"
#include "vault/schema/expression.h"

namespace datanotes {
namespace {

// The branches of a query's union, or else the query itself.
std::vector<ViewQuery::Part> SourcesOf(const ViewQuery& query) {
  return query.branches.empty() ? std::vector{query.whole} : query.branches;
}

// What the names in one part of a query may mean.
struct ViewScope {
  std::set<const Table*> tables;
  std::set<std::string> made;  // The folded names of aggregates, which hide columns.
  std::set<const StoredView*> views;

  void AddAggregates(const ViewQuery& query) {
    for (const ViewQuery::Aggregate& aggregate : query.aggregates)
      made.insert(Fold(aggregate.name));
  }

  void AddSources(const Schema& schema, const StoredView& view,
                  const std::vector<ViewQuery::Part>& parts) {
    for (const ViewQuery::Part& part : parts) {
      if (const Table* table = schema.FindTableFrom(view.full_name, part.table)) {
        tables.insert(table);
      } else if (const StoredView* inner = schema.FindViewFrom(view.full_name, part.table)) {
        if (!views.insert(inner).second) continue;
        AddSources(schema, *inner, SourcesOf(inner->query));
        AddAggregates(inner->query);
      } else if (const auto base = part.Base()) {
        AddHeirs(schema, *base);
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
    const ViewQuery& query = view_.query;
    const ViewScope sources = ScopeOf(SourcesOf(query));
    Json renamed = query.json;
    for (const ViewQuery::Part& branch : query.branches)
      RenameIn(ScopeOf({branch}), branch, renamed);
    RenameIn(sources, query.whole, renamed);
    RenameKeys(sources, query.expand, renamed);
    RenameKeys(sources, query.group_by, renamed);
    RenameKeys(OutputScope(), query.order_by, renamed);
    if (const auto& join = query.join) {
      RenameIn(ScopeOf({*join}), *join, renamed);
      if (!join->own_key.empty()) {
        renamed[join->at / "on"] =
            Json::object({{RenamedKey(sources, join->own_key),
                           RenamedKey(ScopeOf({*join}), join->joined_key.text)}});
      }
    }
    for (const ViewQuery::Aggregate& aggregate : query.aggregates) {
      if (aggregate.operand)
        renamed[aggregate.definition.at] = RenamedAggregate(sources, aggregate);
    }
    return renamed;
  }

  Json Labels(const Json& labels) const {
    if (!labels.is_object()) return labels;
    Json renamed = Json::object();
    for (const auto& [key, value] : labels.items()) renamed[RenamedKey(OutputScope(), key)] = value;
    return renamed;
  }

 private:
  ViewScope ScopeOf(const std::vector<ViewQuery::Part>& parts) const {
    ViewScope scope;
    scope.AddSources(schema_, view_, parts);
    return scope;
  }

  ViewScope OutputScope() const {
    ViewScope scope = ScopeOf(SourcesOf(view_.query));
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

  void RenameKeys(const ViewScope& scope, const ViewQuery::Texts& keys, Json& query) const {
    for (const ViewQuery::Text& key : keys) query[key.at] = RenamedKey(scope, key.text);
  }

  void RenameIn(const ViewScope& scope, const ViewQuery::Part& part, Json& query) const {
    if (!part.where.is_null()) query[part.at / "where"] = RenamedFilter(scope, part.where);
    if (part.columns) RenameKeys(scope, *part.columns, query);
  }

  // As in "sum:price", or "avg:films.rating" over the join called films.
  std::string RenamedAggregate(const ViewScope& sources,
                               const ViewQuery::Aggregate& aggregate) const {
    const auto& join = view_.query.join;
    const Table* joined = join ? schema_.FindTableFrom(view_.full_name, join->table) : nullptr;
    std::string key = *aggregate.operand;
    const size_t dot = key.find('.');
    const bool of_join = joined != nullptr && dot != std::string::npos &&
                         join->alias.value_or(joined->name) == Trim(key.substr(0, dot));
    if (of_join) key.erase(0, dot + 1);
    const std::string& text = aggregate.definition.text;
    return text.substr(0, text.size() - key.size()) +
           RenamedKey(of_join ? ScopeOf({*join}) : sources, key);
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
    if (!view.query.json.is_object()) continue;
    const ViewRenamer renamer(schema, view, table, column, new_name);
    AddIfChanged(mentions, view, "query", view.query.json, renamer.Query());
    const Json labels = EntryAt(metastore, view.location).value("labels", Json());
    AddIfChanged(mentions, view, "labels", labels, renamer.Labels(labels));
  }
  return mentions;
}

std::vector<Mention> TableMentionsInViews(const Schema& schema, const Table& table,
                                          const std::string& new_full_name) {
  std::vector<Mention> mentions;
  for (const StoredView& view : schema.views) {
    Json query = view.query.json;
    const auto rename = [&](const ViewQuery::Part& part) {
      const bool names_it = schema.FindTableFrom(view.full_name, part.table) == &table;
      if (names_it) query[part.at / "table"] = new_full_name;
      return names_it;
    };
    for (const ViewQuery::Part& source : SourcesOf(view.query)) rename(source);
    // A join is called after its table, and the view's columns and aggregates keep that name.
    const auto& join = view.query.join;
    if (join && rename(*join)) query[join->at].emplace("as", table.name);
    AddIfChanged(mentions, view, "query", view.query.json, std::move(query));
  }
  return mentions;
}

}  // namespace datanotes
