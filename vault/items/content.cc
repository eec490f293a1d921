#include "vault/items/content.h"

#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "vault/note/fences.h"
#include "vault/note/front_matter.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

template <typename T>
void Shift(T& range, size_t by) {
  range.begin += by;
  range.end += by;
}

// `ranges` are in order and apart.
template <typename T>
const T* RangeAt(const std::vector<T>& ranges, size_t at) {
  const auto after = std::ranges::upper_bound(ranges, at, {}, &T::begin);
  return after != ranges.begin() && at < std::prev(after)->end ? &*std::prev(after) : nullptr;
}

// Those that outlast their block. Such a one starts a line, and runs to the next "%%" or the end.
std::vector<Range> FindComments(const Content& content) {
  const std::string_view text = content.text();
  std::vector<Range> comments;
  for (size_t at = content.body(); (at = text.find("%%", at)) != std::string_view::npos; at += 2) {
    const markdown::Block* block = content.ProseAt(at);
    if (block == nullptr || block->kind == markdown::Block::Kind::kCell) continue;
    const size_t close = std::min(text.find("%%", at + 2), text.size());
    const bool starts_line = at == block->begin
                                 ? block->level == 0 || block->underlined
                                 : yaml::IsBreak(text[text.find_last_not_of(" \t>", at - 1)]);
    if (close >= block->end) {
      if (!starts_line) continue;
      comments.push_back({at, close + 2});
    }
    at = close;
  }
  return comments;
}

}  // namespace

Content::Content(std::string_view text) : text_(text) {
  const Fences fences = FindFences(text);
  readable_ = !CheckReadable(text, fences);
  body_ = readable_ ? fences.body : text.size();
}

Range Content::RangeOf(std::string_view part) const {
  const auto begin = static_cast<size_t>(part.data() - text_.data());
  return {begin, begin + part.size()};
}

int Content::LineAt(size_t at) const {
  if (line_starts_.empty()) line_starts_ = yaml::LineStarts(text_);
  return static_cast<int>(std::ranges::upper_bound(line_starts_, at) - line_starts_.begin());
}

const Note& Content::note() const {
  if (!note_) note_ = ParseNote(text_);
  return *note_;
}

const markdown::Document& Content::document() const {
  if (document_) return *document_;
  markdown::Document& document = document_.emplace(markdown::Read(text_.substr(body_)));
  for (markdown::Block& block : document.blocks) Shift(block, body_);
  for (Range& range : document.opaque) Shift(range, body_);
  for (markdown::ListItem& item : document.list_items) {
    Shift(item, body_);
    item.mark += body_;
  }
  for (markdown::Target& target : document.targets) {
    for (Range* range : {static_cast<Range*>(&target), &target.heading, &target.alias})
      Shift(*range, body_);
  }
  return document;
}

const markdown::Block* Content::ProseAt(size_t at) const {
  return SkipOpaque(at) == at ? RangeAt(document().blocks, at) : nullptr;
}

size_t Content::SkipOpaque(size_t at) const {
  const Range* opaque = RangeAt(document().opaque, at);
  return opaque != nullptr ? opaque->end : at;
}

bool Content::IsHidden(size_t at) const {
  if (!comments_) comments_ = FindComments(*this);
  const Range* opaque = RangeAt(document().opaque, at);
  return (opaque != nullptr && opaque->begin < at) || RangeAt(*comments_, at) != nullptr;
}

std::string JoinLines(std::string_view text) {
  std::string joined(Trim(text.substr(0, yaml::LineEnd(text, 0))));
  for (size_t at = 0; (at = yaml::NextLine(text, at)) < text.size();) {
    at = std::min(text.find_first_not_of(" \t>", at), text.size());
    joined += ' ';
    joined += Trim(text.substr(at, yaml::LineEnd(text, at) - at));
  }
  return joined;
}

std::vector<PropertyPlace> PlacesIn(const Property& property) {
  if (property.value.kind != yaml::Node::Kind::kList) return {{&property, &property.value}};
  std::vector<PropertyPlace> places;
  places.reserve(property.value.children.size());
  for (const yaml::Node& item : property.value.children) {
    places.push_back({&property, &item, places.size()});
  }
  return places;
}

}  // namespace datanotes
