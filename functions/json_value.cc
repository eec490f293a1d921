#include "functions/json_value.h"

#include <cstdint>

namespace datanotes {

Value JsonField(const Json& object, const std::string& key) {
  const auto field = object.find(key);
  if (field == object.end() || field->is_null()) return {};
  if (field->is_string()) return field->get<std::string>();
  if (field->is_boolean()) return int64_t{field->get<bool>() ? 1 : 0};
  if (field->is_number_integer()) return field->get<int64_t>();
  return Dump(*field);
}

}  // namespace datanotes
