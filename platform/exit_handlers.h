#pragma once

// The handlers of Env::OnExit, for the back ends. Neither call takes a lock, which a fork or a
// thread's death could leave held.
namespace datanotes {

void AddExitHandler(void (*handler)());

// Runs those that have not run yet, the last to be added first.
void RunExitHandlers();

}  // namespace datanotes
