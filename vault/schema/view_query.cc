#include "vault/schema/view_query.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "base/text.h"

namespace datanotes {
namespace {

// One map of a query. Whatever has another shape reads as absent, and sets `fault` if that is
// still empty.
class QueryMap {
 public:
  // `what` names it in faults, and `keys` are all that it may have.
  QueryMap(ViewQuery& query, Json::json_pointer at, std::string_view what,
           std::initializer_list<std::string_view> keys)
      : fault_(query.fault), map_(query.json.at(at)), at_(std::move(at)), what_(what) {
    if (!map_.is_object()) Fault("its {} must be a map, not {}", what, Dump(map_));
    for (const auto& entry : map_.items()) {
      if (std::ranges::count(keys, entry.key()) > 0) continue;
      Fault("its {} has the unknown key '{}'; the keys are: {}", what, entry.key(),
            fmt::join(keys, ", "));
    }
  }

  template <typename... Args>
  void Fault(fmt::format_string<Args...> format, Args&&... args) const {
    if (fault_.empty()) fault_ = fmt::format(format, std::forward<Args>(args)...);
  }

  Json::json_pointer At(const std::string& key) const { return at_ / key; }
  Json Get(const std::string& key) const { return map_.contains(key) ? map_[key] : Json(); }
  bool Has(const std::string& key) const { return !Get(key).is_null(); }

  std::string Name(const std::string& key) const {
    if (Get(key).is_string()) return Get(key);
    Fault("its {} needs a name under '{}'", what_, key);
    return "";
  }

  // A list of names, or one alone.
  ViewQuery::Texts Names(const std::string& key) const {
    const Json given = Get(key);
    if (given.is_string()) return {{given, At(key)}};
    ViewQuery::Texts names;
    for (size_t i = 0; given.is_array() && i < given.size(); ++i) {
      if (given[i].is_string()) names.push_back({given[i], At(key) / i});
    }
    if (!given.is_null() && (!given.is_array() || names.size() != given.size())) {
      Fault("'{}' in its {} must be a list of names, not {}", key, what_, Dump(given));
    }
    return names;
  }

  std::optional<int64_t> Count(const std::string& key) const {
    const Json given = Get(key);
    if (given.is_number_integer() && given >= 0) return given.get<int64_t>();
    if (Has(key)) Fault("its {} must be a whole number from 0, not {}", key, Dump(given));
    return std::nullopt;
  }

  ViewQuery::Part Part() const {
    return {at_, Has("union") ? "" : Name("table"),
            Has("columns") ? std::optional(Names("columns")) : std::nullopt, Get("where")};
  }

 private:
  std::string& fault_;
  const Json& map_;
  Json::json_pointer at_;
  std::string_view what_;
};

void ReadUnion(const QueryMap& map, ViewQuery& query) {
  if (map.Has("join") || query.grouped) {
    map.Fault(
        "a union cannot have join, group_by or aggregates; put those in a view that reads it");
  }
  const Json list = map.Get("union");
  if (!list.is_array() || list.empty()) {
    return map.Fault("its union must be a list, such as [{{table: film}}, {{table: book}}]");
  }
  for (size_t i = 0; i < list.size(); ++i) {
    query.branches.push_back(
        QueryMap(query, map.At("union") / i, "union branch", {"table", "columns", "where"}).Part());
  }
}

ViewQuery::Join ReadJoin(const QueryMap& map) {
  ViewQuery::Join join{map.Part()};
  const Json on = map.Get("on");
  if (on.is_object() && on.size() == 1 && on.front().is_string()) {
    join.own_key = on.begin().key();
    join.joined_key = {on.front(), map.At("on") / join.own_key};
  } else {
    map.Fault("its join needs 'on' with one pair, {{its column: the joined column}}");
  }
  const std::string type = map.Has("type") ? map.Name("type") : "inner";
  join.inner = type == "inner";
  if (!join.inner && type != "left") {
    map.Fault("the type of its join is '{}'; use inner or left", type);
  }
  if (map.Has("as")) join.alias = map.Name("as");
  return join;
}

void ReadAggregates(const QueryMap& map, ViewQuery& query) {
  const Json aggregates = map.Get("aggregates");
  if (!aggregates.is_null() && !aggregates.is_object()) {
    return map.Fault("its aggregates must be a map, such as {{n: count, total: 'sum:price'}}");
  }
  for (const auto& [name, definition] : aggregates.items()) {
    const std::string text = definition.is_string() ? definition.get<std::string>() : "";
    const size_t colon = text.find(':');
    const std::string function(Trim(std::string_view(text).substr(0, colon)));
    auto operand =
        colon == std::string::npos ? std::nullopt : std::optional(text.substr(colon + 1));
    const bool needs_operand =
        function == "sum" || function == "avg" || function == "min" || function == "max";
    if (function != "count" && !(needs_operand && operand)) {
      map.Fault(
          "the aggregate '{}' must be count, or count, sum, avg, min or max with ':' and a column",
          name);
    }
    query.aggregates.push_back(
        {name, {text, map.At("aggregates") / name}, function, std::move(operand)});
  }
}

}  // namespace

std::optional<std::string> ViewQuery::Part::Base() const {
  constexpr std::string_view kPrefix = "base:";
  return table.starts_with(kPrefix) ? std::optional(table.substr(kPrefix.size())) : std::nullopt;
}

ViewQuery::ViewQuery(Json query) : json(std::move(query)) {
  const QueryMap map(*this, Json::json_pointer(), "query",
                     {"table", "union", "columns", "where", "order_by", "limit", "offset", "join",
                      "group_by", "aggregates", "expand"});
  whole = map.Part();
  grouped = map.Has("group_by") || map.Has("aggregates");
  if (map.Has("union")) ReadUnion(map, *this);
  if (map.Has("join")) {
    join = ReadJoin(
        QueryMap(*this, map.At("join"), "join", {"table", "on", "as", "type", "columns", "where"}));
  }
  group_by = map.Names("group_by");
  ReadAggregates(map, *this);
  expand = map.Names("expand");
  order_by = map.Names("order_by");
  limit = map.Count("limit");
  offset = map.Count("offset");
}

}  // namespace datanotes
