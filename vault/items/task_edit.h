#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vault/items/headings.h"
#include "vault/items/tasks.h"
#include "vault/note/types.h"

namespace datanotes {

// What SQL gave for a task. What is absent, or is as the task has it, is left alone.
struct TaskValues {
  std::optional<Value> status;
  std::optional<Value> done;
  std::optional<Value> text;
  std::map<TaskKey, Value> fields;  // NULL removes one.
};

// An editor as body_edit.h describes.
class TaskEditor {
 public:
  // What follows a task's bullet.
  struct Line {
    std::string status;
    std::string text;

    bool operator==(const Line&) const = default;
  };
  struct Edit {
    std::optional<size_t> index;  // Among FindTasks. Nullopt adds one.
    std::optional<Line> line;     // Nullopt deletes it.
    size_t at = 0;                // Where a new one goes.
  };

  explicit TaskEditor(const Content& content);

  // A new date or priority takes the notation of the line's other fields, or else an emoji.
  Edit Update(size_t index, const TaskValues& values) const;
  // It goes last under the first such heading, before any subheading, or else last in the note.
  Edit Insert(const TaskValues& values, const std::optional<std::string>& heading) const;
  // Its own lines go. The items below it stay, and lose indentation only if they need to.
  static Edit Delete(size_t index) { return {index, std::nullopt}; }

  std::string Apply(std::span<const Edit> edits) const;

 private:
  const Content& content_;
  std::vector<Task> tasks_;
  std::map<std::string, size_t> ends_;  // Of the text under each heading, by its folded text.
  size_t end_;
};

}  // namespace datanotes
