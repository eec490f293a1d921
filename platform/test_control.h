#pragma once

#include <cstdint>
#include <string_view>

// How tests steer the built library, through files in the folder $DATANOTES_TEST_CONTROL. The
// variable is read once; without it, these do nothing.
namespace datanotes {

// The milliseconds to add to the system's time: the number in the file `clock`.
int64_t ClockShift();

// While the file `<name>.hold` exists, the first thread to come here makes `<name>.reached` and
// waits. Other threads and processes pass.
void PausePoint(std::string_view name);

}  // namespace datanotes
