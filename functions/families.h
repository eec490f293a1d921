#pragma once

#include "vtab/function/function.h"

// Each file of this folder adds one family of functions.
namespace datanotes {

void AddVaultFunctions(Functions& functions);          // Opening, the transaction, help.
void AddTableFunctions(Functions& functions);          // Making and changing tables.
void AddDescribingFunctions(Functions& functions);     // Describing them.
void AddNoteFunctions(Functions& functions);           // Notes and problems.
void AddFileFunctions(Functions& functions);           // Files of every kind.
void AddSearchFunctions(Functions& functions);         // Full-text search.
void AddItemFunctions(Functions& functions);           // Tags, tasks, headings, fields and links.
void AddLinkPathFunctions(Functions& functions);       // Between links and paths.
void AddRepairFunctions(Functions& functions);         // Mending what hand edits leave.
void AddCommitHistoryFunctions(Functions& functions);  // Versions and migrations.
void AddRowHistoryFunctions(Functions& functions);     // The past of rows.
void AddNoteHistoryFunctions(Functions& functions);    // The past of notes.
void AddImportFunctions(Functions& functions);         // Git's history.
void AddRestoreFunctions(Functions& functions);        // Clone, restore, undo.
void AddForgettingFunctions(Functions& functions);     // Vacuum and erase.
void AddFeedFunctions(Functions& functions);           // The feed and webhooks.
void AddPublishingFunctions(Functions& functions);     // Publish and export.

// All of them.
const Functions& AllFunctions();

}  // namespace datanotes
