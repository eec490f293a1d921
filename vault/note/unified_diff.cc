#include "vault/note/unified_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "base/text.h"
#include "vault/note/line_hunks.h"

namespace datanotes {
namespace {

constexpr size_t kContextLines = 3;

// Only a line feed ends a line here, as for patch.
std::vector<std::string_view> PatchLines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size())) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  }
  return lines;
}

void AppendMarked(std::string& diff, char mark, TextLines lines) {
  for (const std::string_view line : lines) {
    diff.append(1, mark).append(line);
    if (!line.ends_with('\n')) diff += "\n\\ No newline at end of file\n";
  }
}

// An empty range is named by the line before it.
std::string LineRange(size_t begin, size_t count) {
  if (count == 1) return std::to_string(begin + 1);
  return fmt::format("{},{}", count == 0 ? begin : begin + 1, count);
}

// Hunks whose contexts touch share one `@@` line.
std::string FormatHunks(TextLines base, std::span<const Hunk> hunks) {
  std::string diff;
  size_t added = 0;
  size_t removed = 0;
  for (auto hunk = hunks.begin(); hunk != hunks.end();) {
    const size_t begin = hunk->begin - std::min(hunk->begin, kContextLines);
    const size_t new_begin = begin + added - removed;
    std::string lines;
    size_t at = begin;
    for (; hunk != hunks.end() && hunk->begin <= at + 2 * kContextLines; ++hunk) {
      AppendMarked(lines, ' ', base.subspan(at, hunk->begin - at));
      AppendMarked(lines, '-', base.subspan(hunk->begin, hunk->end - hunk->begin));
      AppendMarked(lines, '+', hunk->lines);
      added += hunk->lines.size();
      removed += hunk->end - hunk->begin;
      at = hunk->end;
    }
    const size_t end = std::min(at + kContextLines, base.size());
    AppendMarked(lines, ' ', base.subspan(at, end - at));
    diff += fmt::format("@@ -{} +{} @@\n{}", LineRange(begin, end - begin),
                        LineRange(new_begin, end + added - removed - new_begin), lines);
  }
  return diff;
}

// Quoted as in C if it could be misread. Both programs need that for a space in a `diff` line.
std::string NameInDiff(std::string_view prefix, std::string_view path, bool spaces_too) {
  const bool utf8 = FindInvalidUtf8(path) == std::string_view::npos;
  std::string name(prefix);
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') {
      name.append(1, '\\').push_back(c);
    } else if (byte < ' ' || byte == 0x7F || (byte > 0x7F && !utf8)) {
      name += fmt::format("\\{:03o}", byte);
    } else {
      name += c;
    }
  }
  const bool quoted = name.find_first_of(spaces_too ? "\\ " : "\\") != std::string::npos;
  return quoted ? '"' + name + '"' : name;
}

// A tab ends a name that has spaces.
std::string SideInDiff(std::string_view prefix, const std::optional<DiffSide>& side) {
  if (!side) return "/dev/null";
  return NameInDiff(prefix, side->path, false) +
         (side->path.find(' ') != std::string::npos ? "\t" : "");
}

// Git's words for what hunks cannot say: a move, and an empty file that comes or goes.
std::string GitHeader(const std::optional<DiffSide>& before, const std::optional<DiffSide>& after) {
  const DiffSide& old = before ? *before : after.value();
  const DiffSide& now = after ? *after : before.value();
  std::string words;
  if (old.path != now.path) {
    words = fmt::format("rename from {}\nrename to {}\n", NameInDiff("", old.path, true),
                        NameInDiff("", now.path, true));
  } else if (!before && now.text.empty()) {
    words = "new file mode 100644\nindex 0000000..e69de29\n";
  } else if (!after && old.text.empty()) {
    words = "deleted file mode 100644\nindex e69de29..0000000\n";
  } else {
    return "";
  }
  return fmt::format("diff --git {} {}\n{}", NameInDiff("a/", old.path, true),
                     NameInDiff("b/", now.path, true), words);
}

}  // namespace

std::string UnifiedDiff(const std::optional<DiffSide>& before,
                        const std::optional<DiffSide>& after) {
  const std::string_view old = before ? before->text : "";
  const std::string_view now = after ? after->text : "";
  std::string header = GitHeader(before, after);
  if (old == now) return header;
  const std::string from = SideInDiff("a/", before);
  const std::string to = SideInDiff("b/", after);
  const auto is_text = [](std::string_view text) {
    return FindInvalidUtf8(text) == std::string_view::npos &&
           text.find('\0') == std::string_view::npos;
  };
  if (!is_text(old) || !is_text(now)) {
    return fmt::format("{}Binary files {} and {} differ\n", header, Trim(from), Trim(to));
  }
  const std::vector<std::string_view> old_lines = PatchLines(old);
  const std::vector<std::string_view> new_lines = PatchLines(now);
  return fmt::format(
      "{}--- {}\n+++ {}\n{}", header, from, to,
      FormatHunks(old_lines, HunksBetween(old_lines, new_lines, RepeatedLines::kPairInOrder)));
}

}  // namespace datanotes
