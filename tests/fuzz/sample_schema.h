#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "vault/note/value.h"
#include "vault/schema/schema.h"

namespace datanotes {

// One table, `item`, with a column of each type.
inline const std::shared_ptr<const Schema>& SampleSchema() {
  static const auto schema = ParseSchema("metastore.yaml", R"(
catalogs:
  main:
    schemas:
      public:
        tables:
          item:
            columns:
              - {name: title, type: string}
              - {name: rank, type: integer}
              - {name: weight, type: number}
              - {name: owned, type: boolean}
              - {name: day, type: date}
              - {name: at, type: datetime}
              - {name: state, type: enum, values: [open, done], ordered: true}
              - {name: parent, type: link, ref: self, hierarchy: true}
              - {name: see, type: list, items: link, ref: self}
              - {name: extra, type: json}
)");
  return schema;
}

inline std::array<Value, 10> SampleCells() {
  return {"Kiln",        int64_t{2},   1.5,
          int64_t{1},    "2031-04-09", "2031-04-09T10:30+02:00",
          "open",        "[[Shed]]",   R"(["[[Shed]]","[[Gone]]"])",
          R"([{"n":1}])"};
}

}  // namespace datanotes
