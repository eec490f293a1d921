#include "platform/linux/doorbell.h"

#include <sys/eventfd.h>

namespace datanotes {

Doorbell::Doorbell() : counter_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void Doorbell::Ring() const { eventfd_write(counter_.get(), 1); }

bool Doorbell::Answer() const {
  eventfd_t rings = 0;
  return eventfd_read(counter_.get(), &rings) == 0;
}

}  // namespace datanotes
