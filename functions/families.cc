#include "functions/families.h"

#include <algorithm>

namespace datanotes {
namespace {

Functions Gather() {
  Functions functions;
  AddVaultFunctions(functions);
  AddTableFunctions(functions);
  AddDescribingFunctions(functions);
  AddNoteFunctions(functions);
  AddFileFunctions(functions);
  AddSearchFunctions(functions);
  AddItemFunctions(functions);
  AddLinkPathFunctions(functions);
  AddRepairFunctions(functions);
  AddCommitHistoryFunctions(functions);
  AddRowHistoryFunctions(functions);
  AddNoteHistoryFunctions(functions);
  AddRestoreFunctions(functions);
  AddImportFunctions(functions);
  AddForgettingFunctions(functions);
  AddFeedFunctions(functions);
  AddPublishingFunctions(functions);
  for (WritingFunction& writer : functions.writers) {
    std::vector<std::string>& options = writer.declaration.options;
    if (std::count(options.begin(), options.end(), "dry_run") == 0) options.emplace_back("dry_run");
  }
  return functions;
}

}  // namespace

const Functions& AllFunctions() {
  // Never destroyed, since a connection may outlive the static objects.
  static const Functions& functions = *new Functions(Gather());
  return functions;
}

}  // namespace datanotes
