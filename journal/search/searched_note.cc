#include "journal/search/searched_note.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "vault/note/front_matter.h"

namespace datanotes {

uint64_t FingerprintOf(const NoteRef& note) {
  // The text of an unreadable note is there only while its state lasts.
  const StateId state = note.kind() == NoteKind::kNote ? 0 : note.header().state + 1;
  return Digest(note.path(), note.header().digest + state);
}

uint32_t IndexingCost(const NoteRef& note) {
  constexpr int64_t kForAnyNote = 256;
  return kForAnyNote + std::min<int64_t>(note.header().stamp.size, kMaxNoteBytes);
}

std::string SearchedText(const Snapshot& snapshot, Files& files, const NoteRef& note) {
  if (note.kind() == NoteKind::kNote) return snapshot.Text(note);
  try {
    const auto file = files.Read(std::string(note.path()), kMaxNoteBytes);
    return file && Digest(file->bytes) == note.header().digest ? GuessText(file->bytes) : "";
  } catch (const Error& error) {
    if (error.code() != Code::kDenied && error.code() != Code::kTooBig) throw;
    return {};
  }
}

}  // namespace datanotes
