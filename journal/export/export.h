#pragma once

#include <optional>
#include <string>
#include <vector>

#include "journal/export/export_file.h"
#include "journal/snapshot/snapshot.h"

namespace datanotes {

struct Exported {
  std::vector<std::string> tables;
  std::vector<std::string> skipped;  // Those made after the timestamp.
};

struct ExportOptions {
  std::optional<std::string> timestamp;  // As all was then.
  bool history = false;                  // With the tables' `row_history`.
  bool dry_run = false;
};

// Copies the tables of `snapshot` into `output`, and saves that.
Exported Export(const Snapshot& snapshot, ExportFile& output, const ExportOptions& options);

}  // namespace datanotes
