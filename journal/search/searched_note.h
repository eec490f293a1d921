#pragma once

#include <cstdint>
#include <string>

#include "journal/snapshot/snapshot.h"
#include "platform/files.h"

// What a search reads of a file.
namespace datanotes {

inline bool IsSearched(const NoteRef& file) {
  return file.kind() == NoteKind::kNote || file.kind() == NoteKind::kUnreadable;
}

// Stands for its path and text. The index knows a note by nothing else, so it is right for any
// snapshot of any store.
uint64_t FingerprintOf(const NoteRef& note);

// The work of indexing it, in about bytes.
uint32_t IndexingCost(const NoteRef& note);

// Of a note that is not UTF-8, a guess at its file's. Empty if that cannot be read.
std::string SearchedText(const Snapshot& snapshot, Files& files, const NoteRef& note);

}  // namespace datanotes
