#include "platform/test_control.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

namespace datanotes {
namespace {

const char* ControlFolder() {
  // Never freed, since background threads outlive static objects.
  static const std::string* const folder = [] {
    const char* value = std::getenv("DATANOTES_TEST_CONTROL");
    return value != nullptr ? new std::string(value) : nullptr;
  }();
  return folder != nullptr ? folder->c_str() : nullptr;
}

}  // namespace

int64_t ClockShift() {
  int64_t shift = 0;
  if (const char* folder = ControlFolder()) std::ifstream(fmt::format("{}/clock", folder)) >> shift;
  return shift;
}

void PausePoint(std::string_view name) {
  const char* folder = ControlFolder();
  if (folder == nullptr) return;
  const std::string hold = fmt::format("{}/{}.hold", folder, name);
  std::error_code passes;
  std::filesystem::create_hard_link(hold, fmt::format("{}/{}.reached", folder, name), passes);
  while (!passes && std::filesystem::exists(hold, passes)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace datanotes
