#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/process.h"

namespace datanotes {

// One run of `git`, and its output. It fetches nothing, runs no program that a configuration names,
// and sees no GIT_* variable of ours. Give it only plumbing commands that read: no setting changes
// what those print.
class GitRun {
 public:
  // In the absolute `folder`. `input` is as in a Command. Throws if git is not installed.
  GitRun(std::string folder, const std::vector<std::string>& arguments,
         std::function<std::string()> input = Command().input);

  // What comes before the next `end`; nullopt if the output ends first. Valid until the next call.
  std::optional<std::string_view> Find(char end);
  // These throw as FailUnfinished does if the output ends first.
  std::string_view Until(char end);
  char Peek();
  std::string Bytes(size_t count);
  void Skip(size_t count);

  // What git has said of its failure, on one line.
  std::string Complaint();
  [[noreturn]] void FailUnfinished();

 private:
  bool ReadMore();
  void Take(size_t count, std::string* into);

  std::string folder_;
  std::unique_ptr<Process> process_;
  std::string output_;
  size_t taken_ = 0;  // Of `output_`.
};

// For a history that git cannot read to its end.
[[noreturn]] void FailIncompleteRepository(std::string_view folder, std::string_view why);

}  // namespace datanotes
