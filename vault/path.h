#pragma once

#include <string>
#include <string_view>

// A path is relative to the vault, with '/' between names and none at either end. The vault's own
// folder is "".
namespace datanotes {

std::string_view FolderOf(std::string_view path);
std::string_view FileNameOf(std::string_view path);
bool IsNotePath(std::string_view path);
std::string_view WithoutMd(std::string_view path);
// The name that links use: the file name without ".md".
std::string_view NoteNameOf(std::string_view path);
std::string JoinPath(std::string_view folder, std::string_view name);
// Whether `path` lies in or below `folder`, byte for byte.
bool IsUnder(std::string_view path, std::string_view folder);

// `text`, which came from a user, as a path: "./" and repeated or trailing slashes are dropped.
// Throws if it is absolute, leaves the vault, has a name that starts with a dot, or is not text.
std::string SafePath(std::string_view text);

}  // namespace datanotes
