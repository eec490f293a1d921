#include "base/link_files.h"

#include "base/text.h"

namespace datanotes {

std::optional<LinkFile> LinkFileAt(std::string_view path) {
  const size_t dot = path.rfind('.');
  if (dot == std::string_view::npos || path.size() - dot < sizeof "mdx") return std::nullopt;
  const std::string_view extension = path.substr(dot + 1);
  if (SameName(extension, "markdown")) return LinkFile::kMarkdown;
  if (SameName(extension, "mdx")) return LinkFile::kMdx;
  if (SameName(extension, "canvas")) return LinkFile::kCanvas;
  if (SameName(extension, "base")) return LinkFile::kBase;
  return std::nullopt;
}

}  // namespace datanotes
