#pragma once

#include <optional>
#include <string>

#include "journal/database.h"

namespace datanotes {

// What only the disk can tell of a file, asked when it is wanted. One that the open transaction has
// moved is looked for where it still lies.
class FileFacts {
 public:
  explicit FileFacts(Database& database);

  // Nullopt if it is gone, or in a folder that is closed to us.
  std::optional<Stamp> StampOf(const NoteRef& file) const;
  // As a timestamp, or likewise NULL. A file that is not committed yet was made when it was
  // written.
  Value Created(const NoteRef& file) const;

 private:
  std::optional<std::string> PathOnDisk(const NoteRef& file) const;

  Files& files_;
  std::optional<Snapshot> committed_;  // If a transaction is writing.
};

}  // namespace datanotes
