#include "journal/history/operation_name.h"

#include <array>
#include <string_view>
#include <utility>

namespace datanotes {

std::string OperationName(const Commit& commit) {
  if (commit.origin == CommitOrigin::kImport) return "IMPORT";
  const std::string& op = commit.op;
  static constexpr auto kNames = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"", "EXTERNAL_EDIT"},
      {"insert_row", "WRITE"},
      {"update_row", "UPDATE"},
      {"delete_rows", "DELETE"},
      {"add_column", "ADD COLUMNS"},
      {"drop_column", "DROP COLUMNS"},
      {"alter_column", "CHANGE COLUMN"},
      {"clone_table", "CLONE"},
      {"restore_table", "RESTORE"},
      {"restore_note", "RESTORE"},
      {"restore_database", "RESTORE"},
      {"undo_migration", "UNDO"},
  });
  for (const auto& [known, name] : kNames) {
    if (known == op) return std::string(name);
  }
  std::string name(op);
  for (char& c : name) c = c == '_' ? ' ' : static_cast<char>(c - 'a' + 'A');
  return name;
}

}  // namespace datanotes
