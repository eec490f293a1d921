#include "vtab/scan/read_ahead.h"

#include <algorithm>
#include <string_view>
#include <variant>

namespace datanotes {

void ReadAhead::Fill(Run& run, const CodedColumn& column, size_t at) const {
  // After a gap, SQLite may be passing over most rows.
  const size_t count = at == run.end ? std::min(kRun, rows_.size() - at) : 1;
  run.column = &column;
  run.first = at;
  run.end = at + count;
  const std::span codes(run.codes.data(), count);
  std::ranges::transform(rows_.subspan(at, count), codes.begin(),
                         [&](uint32_t row) { return row < size_ ? column.code(row) : 0; });
  if (count == 1) return;
  const auto text_of = [&](uint32_t code) {
    const Cell cell = column.Decode(code);
    const auto* text = std::get_if<std::string_view>(&cell);
    return text != nullptr ? *text : std::string_view();
  };
  // A smaller dictionary stays near the processor.
  constexpr uint32_t kLargeDictionary = 1024;
  if (codes.front() == codes.back()) {
    const std::string_view text = text_of(codes.front());
    if (text.empty() || text.find('\0') != std::string_view::npos) return;
    run.repeated = codes.front();
    run.repeated_text = text.data();
  } else if (column.code_count() >= kLargeDictionary) {
    for (const uint32_t code : codes) {
      if (const auto text = text_of(code); !text.empty()) __builtin_prefetch(text.data());
    }
  }
}

}  // namespace datanotes
