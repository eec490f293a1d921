#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace datanotes {

class Session;

struct Exported {
  std::vector<std::string> tables;
  std::vector<std::string> skipped;  // Those made after the timestamp.
};

struct ExportOptions {
  std::optional<std::string> timestamp;  // As all was then.
  bool history = false;                  // With the tables' `row_history`.
  bool dry_run = false;
};

// Copies the tables of one state of the vault into an ordinary database at the absolute path
// `file`.
Exported Export(Session& session, const std::filesystem::path& file, const ExportOptions& options);

}  // namespace datanotes
