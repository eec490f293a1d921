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

// Copies the tables of one state of the vault, and their `row_history`, into an ordinary database
// at the absolute path `file`. With a timestamp, both are as they were then.
Exported Export(Session& session, const std::filesystem::path& file,
                const std::optional<std::string>& timestamp, bool dry_run);

}  // namespace datanotes
