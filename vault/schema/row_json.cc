#include "vault/schema/row_json.h"

#include <algorithm>
#include <string>
#include <variant>

#include "base/json.h"
#include "vault/note/dates.h"

namespace datanotes {
namespace {

Json TypedValue(const Column* column, const yaml::Node& node) {
  if (column != nullptr) {
    const Conversion read = ValueFromYaml(column->type, node);
    if (read.fault.empty()) return ValueToJson(column->type, Borrow(read.value));
  }
  return yaml::ToJson(node);
}

const Column* ColumnOfProperty(const Table* table, const Note& note, const Property& property) {
  const auto index = table == nullptr ? std::nullopt : table->FindColumn(property.key);
  if (!index) return nullptr;
  const Column& column = table->columns[*index];
  return column.name == property.key || note.Find(column.name) == &property ? &column : nullptr;
}

Json ValueToCopy(const ValueType& type, const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return ValueToJson(type, Borrow(value));
  if (type.type == Type::kDatetime) {
    // An offset can carry a time past the years 1 to 9999, which are all that others take.
    constexpr Instant kFirst = -62'135'596'800'000;
    constexpr Instant kLast = 253'402'300'799'999;
    return FormatInstant(std::clamp(ParseInstant(*text, type.zone).value(), kFirst, kLast));
  }
  if (type.type != Type::kList) return *text;
  const ValueType element{.type = type.items, .zone = type.zone};
  Json items = Json::array();
  for (const Value& item : ItemsOf(type, Borrow(value)))
    items.push_back(ValueToCopy(element, item));
  return items;
}

std::string NameOfId(const Table& table) {
  return table.id_column && table.columns[*table.id_column].name == "id" ? "id"
                                                                         : table.OurName("id");
}

}  // namespace

Json RowJson(const Note& note, const Table* table) {
  const Property* claim = note.Find("table");
  ObjectBuilder row(note.properties.size());
  for (const Property& property : note.properties) {
    if (&property == claim || !property.fault.empty()) continue;
    const Column* column = ColumnOfProperty(table, note, property);
    row.Add(column == nullptr ? property.key : column->name, TypedValue(column, property.value));
  }
  return row.Finish();
}

Json ColumnJson(const Column& column) {
  Json json = {{"name", column.name}, {"type", TypeName(column.type.type)}};
  if (column.type.type == Type::kList) json["items"] = TypeName(column.type.items);
  return json;
}

Json ColumnsToCopy(const Table& table) {
  Json columns = Json::array(
      {ColumnJson({.name = NameOfId(table)}), ColumnJson({.name = table.OurName("path")})});
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (i == table.id_cell()) continue;
    const ValueType& type = table.columns[i].type;
    columns.push_back(ColumnJson(table.columns[i]));
    const Type scalar = type.type == Type::kList ? type.items : type.type;
    if (scalar == Type::kDatetime && !type.zone.empty()) columns.back()["timezone"] = type.zone;
  }
  return columns;
}

Json RowToCopy(const Table& table, std::string_view path, std::span<const Value> cells) {
  ObjectBuilder row(cells.size() + 1);
  row.Add(NameOfId(table), ValueToCopy({}, cells[table.id_cell()]));
  row.Add(table.OurName("path"), path);
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    if (i != table.id_cell()) row.Add(column.name, ValueToCopy(column.type, cells[i]));
  }
  return row.Finish();
}

}  // namespace datanotes
