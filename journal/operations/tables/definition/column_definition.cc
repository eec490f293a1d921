#include "journal/operations/tables/definition/column_definition.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "vault/schema/column_entry.h"

namespace datanotes {

std::string FullTableName(const Schema& schema, const QualifiedName& owner, const Json& name) {
  if (!name.is_string()) Fail(Code::kInvalid, "a table's name is text, not {}", Dump(name));
  const auto& text = name.get_ref<const std::string&>();
  if (("." + owner.Full()).ends_with("." + Fold(text)) || text == "self") return owner.Full();
  const Table* near = schema.FindTableFrom(owner.Full(), text);
  return (near != nullptr ? *near : schema.GetTable(text)).full_name;
}

std::vector<std::string> ColumnAttributes() {
  std::vector<std::string> keys(kColumnKeys.begin(), kColumnKeys.end());
  std::erase(keys, "name");
  return keys;
}

Json DefineColumn(std::string_view name, const ValueType& type) {
  Json definition = {{"name", name}, {"type", TypeName(type.type)}};
  if (type.type == Type::kList) definition["items"] = TypeName(type.items);
  if (type.element() == Type::kEnum) definition["values"] = type.values;
  return definition;
}

std::string_view ColumnNameFault(std::string_view name) {
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; };
  if (name.empty() || Trim(name) != name || std::ranges::any_of(name, is_control) ||
      FindInvalidUtf8(name) != std::string_view::npos) {
    return "a name is text on one line, without spaces at its ends";
  }
  return SameName(name, "table") ? "that key says which table a note belongs to" : "";
}

void RequireColumnName(std::string_view name) {
  const std::string_view fault = ColumnNameFault(name);
  if (!fault.empty()) Fail(Code::kInvalid, "'{}' cannot name a column: {}", name, fault);
}

Json CheckedColumn(const Schema& schema, const QualifiedName& table, const Json& definition) {
  if (!definition.contains("name") || !definition["name"].is_string()) {
    Fail(Code::kInvalid,
         R"(a column is an object such as {{"name": "title", "type": "string"}}, not {})",
         CutUtf8(Dump(definition), 100));
  }
  const auto& name = definition["name"].get_ref<const std::string&>();
  RequireColumnName(name);
  Json checked = {{"name", name}};
  for (const auto& [key, value] : definition.items()) {
    if (std::ranges::count(kColumnKeys, key) == 0) {
      Fail(Code::kInvalid, "column '{}' has the unknown key '{}'; the keys are {}", name, key,
           fmt::join(kColumnKeys, ", "));
    }
    if (!value.is_null()) checked[key] = value;
  }
  if (checked.contains("vocabulary")) {
    const std::string words = FullTableName(schema, table, checked["vocabulary"]);
    const bool own_key = words == table.Full() && checked.contains("vocabulary_column");
    checked["vocabulary"] = own_key ? "self" : words;
  }
  const bool to_own_table = checked.value("hierarchy", Json()) == true ||  //
                            checked.value("acyclic", Json()) == true;
  if (checked.contains("ref")) {
    // "self" goes on meaning the right table in a clone.
    const std::string ref = FullTableName(schema, table, checked["ref"]);
    checked["ref"] = ref == table.Full() && checked["ref"] != ref ? "self" : ref;
  } else if (to_own_table) {
    checked["ref"] = "self";
  }
  return checked;
}

size_t PlaceOfColumn(const Json& columns, std::string_view name) {
  size_t place = 0;
  for (const Json& column : columns) {
    const Json& own = column.at("name");
    if (SameName(own.is_string() ? own.get<std::string>() : Dump(own), name)) break;
    ++place;
  }
  return place;
}

Json OwnColumns(const Table& table) {
  const Json columns = table.entry.value("columns", Json());
  return columns.is_null() ? Json::array() : columns;
}

yaml::Path DeclarationOf(const Table& table, const Column& column) {
  return PathIn(table, {"columns", std::to_string(PlaceOfColumn(OwnColumns(table), column.name))});
}

}  // namespace datanotes
