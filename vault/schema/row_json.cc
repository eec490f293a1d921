#include "vault/schema/row_json.h"

#include "base/json.h"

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

}  // namespace datanotes
