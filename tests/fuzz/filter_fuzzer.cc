// The input is a filter, as JSON.
#include <array>
#include <memory>
#include <string>

#include "base/json.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/fuzz/sample_schema.h"
#include "vault/filter/filter.h"
#include "vault/filter/selector.h"
#include "vault/schema/row.h"

namespace datanotes {
namespace {

// Every link but [[Gone]] leads to the sample row, which is thus its own ancestor.
class SampleNeighbours final : public Neighbours {
 public:
  std::unique_ptr<Row> Follow(std::string_view /*from*/, const Column& /*column*/,
                              std::string_view link) const override {
    return link == "[[Gone]]" ? nullptr : std::make_unique<LooseRow>("Shed.md", cells_);
  }
  std::unique_ptr<Row> FindRow(const Table& /*table*/, std::string_view /*name*/) const override {
    return std::make_unique<LooseRow>("Yard.md", cells_);
  }
  int64_t BacklinkCount(std::string_view /*path*/) const override { return 1; }
  int64_t Modified(std::string_view /*path*/) const override { return 0; }

 private:
  std::array<Value, 10> cells_ = SampleCells();
};

}  // namespace

void Fuzz(std::string_view input) {
  const auto json = UnlessRefused([&] { return ParseJson(input, "filter"); });
  if (!json) return;
  // The input stands for a broken front matter too.
  for (const std::string& text : {std::string("---\ntags: [a, b]\nkind: '[[Kiln]]'\nn: 4\n---\n"),
                                  "---\nkind: " + std::string(input)}) {
    const auto selects = [&](const Json& filter) {
      return UnlessRefused([&] { return Selector("", filter).Matches(Content(text)); });
    };
    const auto negated = selects(Json{{"not", *json}});
    Promise(!negated || selects(*json) == !*negated, "a note is selected or it is not");
  }
  const Schema& schema = *SampleSchema();
  const Table& table = schema.tables.front();
  for (const auto& cells : {SampleCells(), std::array<Value, 10>()}) {
    const auto matches = [&](const Json& filter, Filter::Use use) {
      return UnlessRefused([&] {
        return Filter(schema, table, filter, use)
            .Matches(LooseRow("Kiln.md", cells), SampleNeighbours());
      });
    };
    for (const auto use : {Filter::Use::kRule, Filter::Use::kQuery}) {
      const auto plain = matches(*json, use);
      const auto negated = matches(Json{{"not", *json}}, use);
      Promise(!plain || !negated || *plain != *negated, "logic has two values");
    }
    const auto rule = matches(*json, Filter::Use::kRule);
    if (!rule) return;
    Promise(!*rule || matches(*json, Filter::Use::kCheck) != false, "a CHECK only forgives more");
  }
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const bool renamed = RenameInFilter(table, *json, table, column, "fresh") != *json;
    Promise(renamed == FilterReads(table, *json, table, column), "a rename follows what is read");
  }
}

}  // namespace datanotes
