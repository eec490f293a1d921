#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vault/items/content.h"
#include "vault/items/fields.h"

namespace datanotes {

// What the Tasks plugin writes on a task's line.
enum class TaskKey : uint8_t {
  kDue,
  kScheduled,
  kStart,
  kCompletion,
  kCreated,
  kCancelled,
  kPriority,
  kRepeat,
};

// Its key as an inline field.
std::string_view NameOf(TaskKey key);
// The usual emoji of a date, or of kRepeat.
std::string_view EmojiOf(TaskKey key);

struct Priority {
  std::string_view name;
  std::string_view emoji;
};

// In rising order.
inline constexpr auto kPriorities = std::to_array<Priority>(
    {{"lowest", "⏬"}, {"low", "🔽"}, {"medium", "🔼"}, {"high", "⏫"}, {"highest", "🔺"}});

struct TaskField {
  TaskKey key = TaskKey::kDue;
  // YYYY-MM-DD, or a priority's name. Empty if what is written is neither, and for kRepeat.
  std::string value;
  // In kEmoji, `key` is the emoji. So is `value`, for a priority; kRepeat's is empty.
  InlineField written;
};

struct Task {
  int line = 0;
  int parent_line = 0;            // Of the list item that holds it, task or not. 0 if none.
  Range status;                   // The one character in the box.
  Range text;                     // The rest of the line, without spaces at either end.
  std::vector<TaskField> fields;  // In the line's order.

  size_t mark = 0;  // Its bullet or number.
  // Before the last line break: of what precedes its first child item, and of all that it holds.
  size_t own_end = 0;
  size_t end = 0;

  // The first with a value, or else the first. Null if there is none.
  const TaskField* Find(TaskKey key) const;
};

std::vector<Task> FindTasks(const Content& content);

// True for 'x' and 'X', and nullopt for a cancelled '-'.
std::optional<bool> IsDone(std::string_view status);

}  // namespace datanotes
