#pragma once

#include <cstdint>
#include <string>

namespace datanotes {

// How much a sound store holds.
struct Verified {
  int64_t commits = 0;
  int64_t states = 0;
};

// Reads the whole store at the absolute `path`, in one state and on a connection of its own, so
// that nobody waits for it and no cache hides a loss. Throws kCorrupt at the first fault, saying
// what it is.
Verified VerifyStore(const std::string& path);

}  // namespace datanotes
