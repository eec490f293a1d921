#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace datanotes {

// The longest name of a file or folder that common file systems take.
inline constexpr size_t kMaxFileNameBytes = 255;

// A value as part of a file name: characters that a system or a link forbids become '-'.
std::string SanitizeForName(std::string_view value);

// One file or folder name that is visible and usable on Linux, macOS and Windows and in a link,
// with room left for a "-2" and ".md".
std::string UsableName(std::string_view name);

// The first of <stem>.md, <stem>-2.md, <stem>-3.md… that is not `taken`. `stem` is a path without
// ".md", which is cut where the name would be too long. Asks about a logarithmic number of paths,
// so it may pass over a gap in a long run.
std::string FreePath(std::string_view stem, const std::function<bool(const std::string&)>& taken);

// Refuses a new path that Windows or macOS could not hold. The folders and the file name that it
// shares with the path `known` are there already, and so are let pass.
void RequirePortable(std::string_view path, std::string_view known = {});

// Whether a sync tool made this file to keep the losing side of a conflict.
bool IsConflictCopy(std::string_view path);
// The name of the note that it is a copy of; for any other file, its own.
std::string_view NameBeforeConflict(std::string_view path);

}  // namespace datanotes
