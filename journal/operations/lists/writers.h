#pragma once

#include <memory>

#include "journal/operations/lists/list_writer.h"

// The writer of each list, for a statement that has read `read`.
namespace datanotes {

std::unique_ptr<ListWriter> MakeNoteWriter(const Snapshot& read);
std::unique_ptr<ListWriter> MakeFileWriter(const Snapshot& read);
std::unique_ptr<ListWriter> MakeTagWriter(const Snapshot& read);
std::unique_ptr<ListWriter> MakeTaskWriter(const Snapshot& read);
std::unique_ptr<ListWriter> MakeFieldWriter(const Snapshot& read);
std::unique_ptr<ListWriter> MakeHeadingWriter(const Snapshot& read);

}  // namespace datanotes
