#include "vault/note/entry_by_entry.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "vault/yaml/lines.h"
#include "vault/yaml/reader.h"

namespace datanotes {
namespace {

using yaml::At;
using yaml::LineEnd;
using yaml::NextLine;
using yaml::Node;
using yaml::SkipSpaces;

class EntryByEntry {
 public:
  EntryByEntry(std::string_view yaml, size_t begin) : yaml_(yaml) {
    int number = kFirstYamlLine;
    for (size_t at = begin; at < yaml.size(); at = NextLine(yaml, at), ++number) {
      if (yaml::EndsLine(yaml, at)) continue;
      const size_t first = SkipSpaces(yaml, at);
      lines_.push_back({at, first, number, KeyAt(yaml, first, /*loose=*/true)});
      if (!lines_.back().key.empty()) column_ = std::min(column_, first - at);
    }
    front_.map = {.kind = Node::Kind::kMap, .begin = begin, .end = yaml.size()};
  }

  FrontMatter Read() {
    for (size_t from = 0; from < lines_.size();) {
      size_t to = from + 1;
      while (to < lines_.size() && (lines_[to].key.empty() || !AtMargin(to))) ++to;
      ReadEntry(from, to);
      from = to;
    }
    if (sharers_.size() > 1) ReadSharers();
    return std::move(front_);
  }

 private:
  // A line that is neither blank nor a comment.
  struct Line {
    size_t start;
    size_t first;  // Past its indentation.
    int number;
    std::string_view key;
  };

  // An entry with an anchor or an alias, which cannot be read alone, and its lines.
  struct Sharer {
    size_t entry;
    size_t from;
    size_t to;
  };

  // Reads them together, with all other entries blanked out.
  void ReadSharers() {
    std::string together(yaml_);
    std::ranges::replace_if(
        together, [](char c) { return !yaml::IsBreak(c); }, ' ');
    for (const auto& [entry, from, to] : sharers_) {
      const size_t begin = lines_[from].start;
      const size_t end = to < lines_.size() ? lines_[to].start : yaml_.size();
      together.replace(begin, end - begin, yaml_.substr(begin, end - begin));
    }
    yaml::Reading reading =
        yaml::Read(together, front_.map.begin, kFirstYamlLine, yaml::Dialect::kFrontMatter);
    std::vector<Node>& nodes = reading.root.children;
    if (reading.fault || !HasOnlyTextKeys(reading.root) || nodes.size() != 2 * sharers_.size())
      return;
    for (size_t i = 0; i < nodes.size(); ++i) {
      front_.map.children[2 * sharers_[i / 2].entry + i % 2] = std::move(nodes[i]);
      front_.faults[sharers_[i / 2].entry].clear();
    }
  }

  bool AtMargin(size_t line) const { return lines_[line].first - lines_[line].start <= column_; }

  // Reads the lines [from, to) as one entry.
  yaml::Reading Parse(size_t from, size_t to) const {
    const Line& line = lines_[from];
    yaml::Reading reading =
        yaml::Read(yaml_.substr(0, to < lines_.size() ? lines_[to].start : yaml_.size()),
                   line.start, line.number, yaml::Dialect::kFrontMatter);
    if (reading.fault) return reading;
    if (!HasOnlyTextKeys(reading.root) || reading.root.flow || reading.root.children.size() != 2) {
      reading.fault = {line.number, std::string(kNotAnEntry)};
    } else if (!AtMargin(from)) {
      reading.fault = {line.number, std::string(kMisaligned)};
    }
    return reading;
  }

  void ReadEntry(size_t from, size_t to) {
    yaml::Reading reading = Parse(from, to);
    if (!reading.fault) return AddSound(reading.root);
    if (reading.fault->of_sharing) sharers_.push_back({front_.faults.size(), from, to});
    // The entry may be sound, and followed by a stray line or by a key that slipped to the right.
    size_t stray = from + 1;
    while (stray < to && !(AtMargin(stray) && !StartsItem(yaml_, lines_[stray].first))) ++stray;
    const bool slipped = from + 1 < to && IsSlippedKey(lines_[from + 1]);
    if (slipped) stray = from + 1;
    yaml::Reading head = stray < to ? Parse(from, stray) : reading;
    if (head.fault || AwaitsValue(head.root.children[1])) {
      return AddBroken(from, to, reading.fault->reason);
    }
    AddSound(head.root);
    while (stray < to) {
      size_t end = stray + 1;
      while (end < to && lines_[end].key.empty()) ++end;
      AddBroken(stray, end, lines_[stray].key.empty() ? kNotAnEntry : kMisaligned);
      stray = end;
    }
  }

  // A key that is indented further than this may as well be the rest of the text above it.
  bool IsSlippedKey(const Line& line) const {
    return line.first - line.start == column_ + 1 && !KeyAt(yaml_, line.first).empty();
  }

  bool AwaitsValue(const Node& value) const {
    return value.kind == Node::Kind::kScalar && value.scalar.empty() &&
           At(yaml_, value.begin) != '"' && At(yaml_, value.begin) != '\'';
  }

  // The end of a broken line, before anything that is surely a comment.
  size_t EndBeforeComment(const Line& line) const {
    const std::string_view text = yaml_.substr(line.first, LineEnd(yaml_, line.first) - line.first);
    const size_t comment = text.find(" # ");
    const bool sure =
        comment != std::string_view::npos && text.find_first_of("\"'") == std::string_view::npos;
    return sure ? yaml::SkipSpacesBack(yaml_, line.first + comment) : line.first + text.size();
  }

  void AddSound(Node& entry) {
    for (Node& node : entry.children) front_.map.children.push_back(std::move(node));
    front_.faults.emplace_back();
  }

  // People write `see: [[a]], [[b]]`, and those links must follow a rename like any other.
  std::vector<Node> TextOf(size_t begin, size_t end) const {
    return {{.begin = begin, .end = end, .scalar = std::string(yaml_.substr(begin, end - begin))}};
  }

  void AddBroken(size_t from, size_t to, std::string_view reason) {
    const Line& line = lines_[from];
    const size_t end = EndBeforeComment(lines_[to - 1]);
    front_.map.children.push_back({.line = line.number,
                                   .begin = line.first,
                                   .end = line.first,
                                   .scalar = std::string(line.key)});
    front_.map.children.push_back(
        {.line = line.number, .begin = end, .end = end, .children = TextOf(line.first, end)});
    for (size_t i = from; i < to; ++i) {
      if (IsMergeMarker(yaml_, lines_[i].start)) reason = kMergeConflict;
    }
    const auto unseen = yaml::BlameNoBreakSpace(yaml_.substr(line.start, end - line.start));
    front_.faults.emplace_back(unseen ? unseen->reason : reason);
  }

  static constexpr std::string_view kNotAnEntry =
      "it is not of the form 'key: value'; write it so, with a space after the colon, or remove it";
  static constexpr std::string_view kMisaligned =
      "it is indented unlike the other keys; line it up with them";

  std::string_view yaml_;
  std::vector<Line> lines_;
  size_t column_ = SIZE_MAX;  // Of the keys.
  FrontMatter front_;
  std::vector<Sharer> sharers_;
};

}  // namespace

FrontMatter ReadEntryByEntry(std::string_view yaml, size_t begin) {
  return EntryByEntry(yaml, begin).Read();
}

}  // namespace datanotes
