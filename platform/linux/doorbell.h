#pragma once

#include "platform/linux/descriptor.h"

namespace datanotes {

// Wakes a thread that polls descriptors. Thread-safe.
class Doorbell {
 public:
  Doorbell();

  // Readable from a Ring until its Answer. Invalid if the process had no descriptor left.
  const Descriptor& descriptor() const { return counter_; }
  void Ring() const;
  // Whether it had been rung.
  bool Answer() const;

 private:
  Descriptor counter_;
};

}  // namespace datanotes
