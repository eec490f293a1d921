#pragma once

#include <string>
#include <utility>
#include <vector>

namespace datanotes {

// One way in which a note breaks a rule or cannot be read.
struct Problem {
  // One of the format's codes (required, type, min, max, step, enum, broken_link, ref, unique,
  // check, generated, cycle, vocabulary, inverse, unreadable), or one of ours, which
  // docs/notes.md lists.
  std::string code;
  std::string name;     // The column, key or CHECK at fault; empty for the note as a whole.
  std::string message;  // What is wrong and what to change, without the path.
  int line = 0;         // In the note, from 1; 0 if not known.
  // A table whose problem it is, though the note is not its row: as what the `table:` key seems to
  // say, if the front matter cannot be read.
  std::string claim;

  bool operator==(const Problem&) const = default;
};

using Problems = std::vector<Problem>;

inline Problem Unreadable(int line, std::string message) {
  return {.code = "unreadable", .message = std::move(message), .line = line};
}

}  // namespace datanotes
