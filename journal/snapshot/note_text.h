#pragma once

#include <string>

#include "journal/snapshot/note_ref.h"
#include "journal/store/store.h"

namespace datanotes {

enum class NotePart : bool { kFront, kBody };

// Of a committed note. If the store fails, the note's file stands in, as long as it has that text.
std::string ReadNotePart(Store& store, const NoteRef& note, NotePart part);

}  // namespace datanotes
