#include "journal/snapshot/note_text.h"

#include <optional>

#include "base/limits.h"
#include "base/text.h"
#include "journal/store/texts/texts.h"
#include "platform/files.h"
#include "vault/note/note.h"

namespace datanotes {

std::string ReadNotePart(Store& store, const NoteRef& note, NotePart part) {
  const NoteHeader& header = note.header();
  try {
    return ReadText(store, part == NotePart::kFront ? header.front : header.body);
  } catch (const StoreError&) {
    Files* vault = store.vault();
    const auto file =
        vault != nullptr ? vault->Read(std::string(note.path()), kMaxNoteBytes) : std::nullopt;
    if (!file || Digest(file->bytes) != header.digest) throw;
    const Note parsed = ParseNote(file->bytes);
    const size_t split = parsed.unreadable ? 0 : file->bytes.size() - parsed.body.size();
    return part == NotePart::kFront ? file->bytes.substr(0, split) : file->bytes.substr(split);
  }
}

}  // namespace datanotes
