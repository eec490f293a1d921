#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "journal/draft/draft.h"

namespace datanotes {

// What an operation that makes something does if that is there already.
enum class IfExists : uint8_t { kRefuse, kSkip, kReplace };

// The step of a function that finds nothing to do, as its options allow.
inline Operation Skipped(std::string op) {
  return {.op = std::move(op), .answer = {{"skipped", true}}};
}

}  // namespace datanotes
