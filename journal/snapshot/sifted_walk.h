#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "journal/snapshot/file_walk.h"

namespace datanotes {

// The files of a walk that pass a test of their text. Every core runs that, on twice as many files
// each time, so a reader who stops early has wasted no more than it used.
class SiftedWalk {
 public:
  using Test = std::function<bool(const NoteRef&)>;
  // With a null test, all pass.
  SiftedWalk(FileWalk files, Test test) : files_(std::move(files)), test_(std::move(test)) {}

  // Nullopt at the end. Heeds interrupts.
  std::optional<NoteRef> Next();

 private:
  struct Sifted {
    NoteRef file;
    bool passes = false;
  };

  // False at the end.
  bool SiftMore();

  FileWalk files_;
  Test test_;
  std::vector<Sifted> batch_;
  size_t given_ = 0;
};

}  // namespace datanotes
