// A view's `join`.

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "journal/views/clauses.h"
#include "journal/views/values.h"
#include "vault/filter/filter.h"
#include "vault/filter/operand.h"

namespace datanotes {
namespace {

// The right side of a join, indexed by its keys on first use.
class JoinIndex {
 public:
  JoinIndex(const Table& table, std::string_view on, Filter filter, Column left)
      : table_(table),
        on_(on),
        reader_(table, on_.name),
        filter_(std::move(filter)),
        left_(std::move(left)),
        right_(on_.Describe(reader_.column())) {}

  // The rows that share a key with `value`, in path order.
  std::vector<NoteId> Matches(const ViewInput& input, const Cell& value) {
    if (!rows_) Build(input);
    std::set<size_t> places;
    for (const std::string& key : Keys(left_, value)) {
      const auto found = places_.find(key);
      if (found != places_.end()) places.insert(found->second.begin(), found->second.end());
    }
    std::vector<NoteId> ids;
    ids.reserve(places.size());
    for (const size_t place : places) ids.push_back(rows_.value()[place].id());
    return ids;
  }

 private:
  void Build(const ViewInput& input) {
    rows_ = input.snapshot.Rows(input.snapshot.catalog().IdOf(table_));
    for (size_t place = 0; place < rows_->size(); ++place) {
      const NoteRef& row = (*rows_)[place];
      if (!filter_.Matches(row, input.neighbours)) continue;
      const Value value = on_.Apply(Borrow(reader_.Read(row, input.neighbours)));
      for (const std::string& key : Keys(right_, Borrow(value))) places_[key].push_back(place);
    }
  }

  // One for each item. A link meets a link, or text, by its note's name.
  std::vector<std::string> Keys(const Column& column, const Cell& value) const {
    const bool by_name =
        left_.type.element() == Type::kLink || right_.type.element() == Type::kLink;
    std::vector<std::string> keys;
    for (const Value& item : ItemsOf(column.type, value)) {
      const Cell key = column.ordered ? Borrow(item) : Comparable(column, Borrow(item));
      keys.push_back(by_name ? Fold(ToText(key)) : ToText(key));
    }
    return keys;
  }

  const Table& table_;
  ViewExpression on_;
  KeyReader reader_;
  Filter filter_;
  Column left_;
  Column right_;
  std::optional<std::vector<NoteRef>> rows_;
  std::unordered_map<std::string, std::vector<size_t>> places_;  // In `rows_`.
};

std::vector<KeyReader> JoinedColumns(const Table& table, const ViewQuery::Join& join) {
  std::vector<KeyReader> readers;
  if (join.columns) {
    for (const ViewQuery::Text& name : *join.columns) readers.emplace_back(table, name.text);
  } else {
    for (const Column& column : table.columns) readers.emplace_back(table, column.name);
  }
  return readers;
}

Json JoinedRow(const NoteRef& row, const std::vector<KeyReader>& readers,
               const Neighbours& neighbours) {
  Json json = {{"path", row.path()}};
  for (const KeyReader& reader : readers) {
    const Value value = reader.Read(row, neighbours);
    json[reader.column().name] = ValueToJson(reader.column().type, Borrow(value));
  }
  return json;
}

const Table& JoinedTable(const Schema& schema, std::string_view owner, const std::string& name) {
  const Table* near = schema.FindTableFrom(owner, name);
  const Table& table = near != nullptr ? *near : schema.GetTable(name);
  if (!table.unreadable.empty()) throw Error(Code::kInvalid, table.unreadable);
  return table;
}

}  // namespace

ViewJoin AddJoin(ViewBuilder& builder, std::string_view owner, const ViewQuery::Join& join,
                 Relation& left) {
  const Table& table = JoinedTable(builder.schema(), owner, join.table);
  builder.reach().tables.insert(table.full_name);
  const ViewField key = builder.Expression(left, join.own_key);
  const Json where = join.where.is_null() ? Json::object() : join.where;
  const auto index = std::make_shared<JoinIndex>(
      table, join.joined_key.text, Filter(builder.schema(), table, where, Filter::Use::kQuery),
      key.column);

  const auto ids = [index](const ViewInput& input, std::span<const Cell> value) {
    return fmt::format("[{}]", fmt::join(index->Matches(input, value[0]), ","));
  };
  const auto rows = [index, readers = JoinedColumns(table, join)](const ViewInput& input,
                                                                  std::span<const Cell> value) {
    Json list = Json::array();
    for (const NoteId id : index->Matches(input, value[0])) {
      list.push_back(JoinedRow(input.snapshot.Find(id).value(), readers, input.neighbours));
    }
    return Dump(list);
  };
  ViewJoin joined{
      .table = &table,
      .matches = builder.Call(ids, {key.sql}),
      .field = {.column = {.name = join.alias.value_or(table.name), .type = {.type = Type::kJson}},
                .sql = builder.Call(rows, {key.sql})}};
  if (join.inner) left.where.push_back(joined.matches + " <> '[]'");
  return joined;
}

}  // namespace datanotes
