#pragma once

#include <functional>
#include <string>
#include <vector>

namespace datanotes {

// A program to run. No shell sees any of it.
struct Command {
  // The first is the program's name, which is looked for in the absolute folders of $PATH.
  std::vector<std::string> arguments;
  // All that it gets, as NAME=value.
  std::vector<std::string> environment;
  // Gives the next part of its input, or "" at the end. Process::Read calls it whenever the program
  // can take more.
  std::function<std::string()> input = [] { return std::string(); };
};

// A running program, which is ended with this object. It shares no stream and no terminal signal
// with the host. There is no exit status, since a host may ignore SIGCHLD or reap every child: tell
// success from the output. One thread at a time.
class Process {
 public:
  virtual ~Process() = default;
  // Waits for more of its output, heeding interrupts, and appends that. False at the end.
  virtual bool Read(std::string& output) = 0;
  // The last few thousand bytes of its error stream so far.
  virtual const std::string& errors() const = 0;
};

}  // namespace datanotes
