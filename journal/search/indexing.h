#pragma once

#include <functional>
#include <string>
#include <vector>

#include "journal/search/coverage.h"
#include "platform/files.h"

namespace datanotes {

// Where new parts go, and what they are made with.
struct Indexing {
  Files& files;
  bool threads;
  // Gives the path of a new empty file, from any thread. Null to index in memory.
  std::function<std::string()> make_file;
  // Whether a note may go there. Null for all.
  std::function<bool(const NoteRef&)> admits;
  // Whether a part that stands for few of its notes is of no use to another snapshot either.
  bool prunes = true;
};

// Adds parts for the missing notes. They replace the small ones that lie in the same place, so
// that parts stay few and a note is indexed a logarithm of times. Gives the paths of those.
std::vector<std::string> IndexMissing(Coverage& coverage, const Indexing& indexing);

}  // namespace datanotes
