#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "vault/items/tasks.h"
#include "vault/note/types.h"

// A task's status and text after what SQL gave for it. A value that is absent, or is as it was
// read, changes nothing. Refusals are kConstraint.
namespace datanotes {

// Refuses to end a task that `recurs` by `done`, since only the Tasks plugin makes the next one.
std::string NewStatus(std::string_view old, const std::optional<Value>& status,
                      const std::optional<Value>& done, bool recurs);
// Of a new task.
std::string FirstStatus(const std::optional<Value>& status, const std::optional<Value>& done);

// The fields are set in the new text, if one is given. NULL removes one.
std::string NewTaskText(const std::string& old, const std::optional<Value>& text,
                        const std::map<TaskKey, Value>& fields);

}  // namespace datanotes
