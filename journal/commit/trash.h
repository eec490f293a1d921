#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "journal/commit/plan.h"
#include "platform/files.h"

// The vault's trash, kept as Obsidian keeps it: one flat folder, in which a name that is taken
// becomes "Name 2.md". It is no part of any snapshot, so a copy is known by its name and its bytes.
namespace datanotes {

// Gives each step that goes to the trash a name that is free there.
void ChooseTrashNames(Files& files, Plan& plan);

// Has each step that brings back a note whose very bytes lie in the trash move that file instead.
// `last_identity` is the newest of the notes that there have been.
void TakeFromTrash(Files& files, Plan& plan, NoteId last_identity);

// The files in the trash that a note at `path` may have become, to judge by their names.
std::vector<std::string> TrashedNamesakes(Files& files, std::string_view path);

}  // namespace datanotes
