#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "base/error.h"

// What the fuzzers share. Each defines `Fuzz`, which must hold its promises on any bytes.
namespace datanotes {

void Fuzz(std::string_view input);

inline void Promise(bool kept, std::string_view promise, std::string_view evidence = {}) {
  if (kept) return;
  fmt::print(stderr, "broken promise: {}\n{}\n", promise, evidence);
  std::abort();
}

// The answer of `call`, or nullopt if it refuses. Any other exception is a finding.
template <typename Call>
auto UnlessRefused(Call call) -> std::optional<decltype(call())> {
  try {
    return call();
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Takes the first line from `input`.
inline std::string_view TakeLine(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(line.size() + (line.size() < input.size() ? 1 : 0));
  return line;
}

}  // namespace datanotes

// NOLINTNEXTLINE(misc-definitions-in-headers): a fuzzer is one source file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  datanotes::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
