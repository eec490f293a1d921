// The input is a line, a row's title, and then a pattern.
#include <string>

#include "base/path.h"
#include "base/text.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/fuzz/sample_schema.h"
#include "vault/schema/pattern.h"
#include "vault/schema/row.h"

namespace datanotes {

void Fuzz(std::string_view input) {
  if (FindInvalidUtf8(input) != std::string_view::npos) return;
  const Table& table = SampleSchema()->tables.front();
  auto cells = SampleCells();
  cells.front() = std::string(TakeLine(input));
  const LooseRow row("Kiln.md", cells);
  if (const auto stem = UnlessRefused([&] { return FillPath(table, input, row); });
      stem && !stem->empty()) {
    const std::string path = *stem + ".md";
    Promise(UnlessRefused([&] { return SafePath(path); }) == path, "a path stays in the vault",
            path);
    Promise(FileNameOf(path).size() <= 255, "a name fits the disk", path);
  }
  const std::string prose = FillTemplate(table, input, row);
  Promise(FindInvalidUtf8(prose) == std::string_view::npos, "a template gives text", prose);
  Promise(input.find('{') != std::string_view::npos || prose == input,
          "text without placeholders stays", prose);
  Promise(FillTemplate(table, RenameInPattern(input, "rank", "rank"), row) == prose,
          "a rename to the same name changes nothing");
}

}  // namespace datanotes
