#include "platform/exit_handlers.h"

#include <atomic>
#include <memory>

namespace datanotes {
namespace {

struct ExitHandler {
  void (*run)();
  ExitHandler* earlier;
};
std::atomic<ExitHandler*> last_exit_handler = nullptr;

}  // namespace

void AddExitHandler(void (*handler)()) {
  auto* added = new ExitHandler{handler, last_exit_handler};
  while (!last_exit_handler.compare_exchange_weak(added->earlier, added)) {
  }
}

void RunExitHandlers() {
  std::unique_ptr<ExitHandler> handler(last_exit_handler.exchange(nullptr));
  for (; handler; handler.reset(handler->earlier)) handler->run();
}

}  // namespace datanotes
