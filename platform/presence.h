#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "platform/shared_file.h"

namespace datanotes {

// Shows every process on this machine that a party is at work in a folder, until this object or its
// process ends. It writes nothing and excludes nobody. Of two that each come and then ask for the
// other, at least one is told. Where the system cannot show it, nobody meets anybody.
class Presence {
 public:
  enum class Work : uint8_t { kCommitting, kLooking };

  // `folder` is absolute.
  Presence(const std::string& folder, uint32_t party, Work work);

  // Whether another party is at `work`.
  bool Meets(Work work) const;

 private:
  std::unique_ptr<SharedFile> folder_;
  uint32_t party_;
};

}  // namespace datanotes
