#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "journal/store/records.h"
#include "journal/store/store.h"

namespace datanotes {

struct NewText {
  std::string_view bytes;
  TextId like = 0;  // A text that it probably equals or resembles, such as its predecessor.
};

// Stores the texts and gives their ids; one that equals its `like` costs nothing. Neighbours are
// packed together, so pass together what is read together. Call it inside Store::Write.
std::vector<TextId> WriteTexts(Store& store, std::span<const NewText> texts);

// Throws if the text has been collected; if the log still holds it, that is damage. Reading a
// pack's texts in turn decompresses it once.
std::string ReadText(Store& store, TextId text);

// The whole note.
std::string ReadNoteText(Store& store, const State& state);

// Frees each text that no state and no metastore holds. The others keep their ids. Call it inside
// Store::Write, while no commit is prepared.
void FreeUnusedTexts(Store& store);

}  // namespace datanotes
