#pragma once

#include <sys/eventfd.h>

#include "platform/env.h"
#include "platform/linux/descriptor.h"

namespace datanotes {

class EventDoorbell final : public Doorbell {
 public:
  // -1 if the process had no descriptor left.
  intptr_t socket() const override { return counter_.get(); }
  void Ring() const override { eventfd_write(counter_.get(), 1); }
  bool Answer() const override {
    eventfd_t rings = 0;
    return eventfd_read(counter_.get(), &rings) == 0;
  }

 private:
  Descriptor counter_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
};

}  // namespace datanotes
