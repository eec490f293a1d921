#include "vault/items/tag_edit.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "vault/items/body_edit.h"
#include "vault/note/edit.h"
#include "vault/note/scalar.h"

namespace datanotes {
namespace {

// The new name of each tag that changes, by its index; nullopt if it goes.
using TagChanges = std::map<size_t, std::optional<std::string>>;

std::string ValidTag(std::string_view given) {
  std::string name = OneLine(given, "tag");
  if (name.starts_with('#')) name.erase(0, 1);
  if (name.empty() || TagSize(name) != name.size()) {
    Fail(Code::kConstraint,
         "{} is no tag; use letters, digits, _, - and /, with no spaces and not digits alone",
         QuotedExcerpt(given));
  }
  return name;
}

// Whether tag `i` of a body and the next are items of a list, as in "#moss, #fern".
bool CommaFollows(const Content& content, const std::vector<Tag>& tags, size_t i) {
  if (i + 1 >= tags.size()) return false;
  const std::string_view gap = content.Text({tags[i].range.end, tags[i + 1].range.begin - 1});
  return gap.starts_with(',') && yaml::SkipSpaces(gap, 1) == gap.size();
}

std::string EditBodyTags(const Content& content, const std::vector<Tag>& tags,
                         const TagChanges& changes) {
  std::vector<Splice> renames;
  std::vector<Range> cuts;
  std::vector<std::string> wanted;
  bool follows_kept = false;  // In a list.
  for (size_t i = 0; i < tags.size(); ++i) {
    const Tag& tag = tags[i];
    if (tag.place.property != nullptr) continue;
    const bool comma_follows = CommaFollows(content, tags, i);
    const auto change = changes.find(i);
    if (change == changes.end()) {
      wanted.push_back(tag.name);
    } else if (const auto& name = change->second) {
      renames.push_back({tag.range.begin, tag.range.end, *name});
      wanted.push_back(Lower(*name));
    } else if (follows_kept) {
      cuts.push_back({tags[i - 1].range.end, tag.range.end});
    } else {
      cuts.push_back({tag.range.begin - 1, tag.range.end + (comma_follows ? 1 : 0)});
    }
    follows_kept = comma_follows && (follows_kept || change == changes.end() || change->second);
  }
  std::vector<Splice> splices = CutOut(content, std::move(cuts));
  splices.insert(splices.end(), renames.begin(), renames.end());
  auto edited = SpliceBody(content, std::move(splices));
  if (!edited) RefuseSideEffect("the tag");
  const Content result(*edited);
  if (!std::ranges::equal(FindTags(result, {result.body(), edited->size()}), wanted, {},
                          &Tag::name)) {
    RefuseSideEffect("the tag");
  }
  return *std::move(edited);
}

// Turns the renames that would repeat a tag of the properties into deletions, and drops such
// additions.
void MergeRepeats(const std::vector<Tag>& tags, TagChanges& changes,
                  std::vector<std::string>& added) {
  std::unordered_set<std::string> held;
  for (size_t i = 0; i < tags.size(); ++i) {
    if (tags[i].place.property != nullptr && !changes.contains(i)) held.insert(tags[i].name);
  }
  for (auto& [index, name] : changes) {
    if (tags[index].place.property == nullptr || !name) continue;
    if (!held.insert(Lower(*name)).second) name.reset();
  }
  std::erase_if(added, [&](const std::string& name) { return !held.insert(Lower(name)).second; });
}

// A value such as "moss, #fern", after the changes from `change` on that lie in it. Steps past
// those.
std::string EditTagText(const std::vector<Tag>& tags, TagChanges::const_iterator& change,
                        TagChanges::const_iterator end) {
  constexpr std::string_view kBetween = ", \t\r\n";
  const yaml::Node* node = tags[change->first].place.node;
  const std::string_view text = node->scalar;
  std::vector<Splice> splices;
  bool cuts_last = false;
  for (; change != end && tags[change->first].place.node == node; ++change) {
    const Range& name = tags[change->first].range;
    if (const auto& new_name = change->second) {
      splices.push_back({name.begin, name.end, *new_name});
      continue;
    }
    const size_t next = std::min(text.find_first_not_of(kBetween, name.end), text.size());
    splices.push_back({name.begin - (text.substr(0, name.begin).ends_with('#') ? 1 : 0), next});
    cuts_last = next == text.size();
  }
  std::string edited = yaml::ApplySplices(text, std::move(splices));
  if (cuts_last) edited.erase(edited.find_last_not_of(kBetween) + 1);
  return edited;
}

std::vector<PropertyEdit> EditsOfTagProperties(const std::vector<Tag>& tags,
                                               const TagChanges& changes) {
  std::vector<PropertyEdit> edits;
  // Those of the properties come first.
  for (auto change = changes.begin();
       change != changes.end() && tags[change->first].place.property != nullptr;) {
    const PropertyPlace& place = tags[change->first].place;
    const std::string text = EditTagText(tags, change, changes.end());
    if (edits.empty() || edits.back().key != place.property->key) {
      edits.push_back(EditInPlace(*place.property));
    }
    Json& value = edits.back().value.value();
    (place.index ? value[*place.index] : value) = text.empty() ? Json() : Json(text);
    if (place.index) edits.back().dropped[*place.index] = text.empty();
  }
  for (PropertyEdit& edit : edits) DropItems(edit);
  return edits;
}

PropertyEdit AddTags(const Note& note, const std::vector<std::string>& added) {
  const Property* property = note.Find("tags");
  if (property != nullptr && !property->fault.empty()) {
    Fail(Code::kConstraint, "line {}: {}", property->line, property->fault);
  }
  PropertyEdit edit = property != nullptr ? EditInPlace(*property) : PropertyEdit{"tags", Json()};
  Json& value = edit.value.value();
  if (value.is_object()) {
    Fail(Code::kConstraint, "its property 'tags' is a map; make it a list first");
  }
  // Several tags in one text would be one item of a list, which Obsidian takes for no tag.
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  const size_t gap = text.find_first_of(", ");
  if (gap != std::string::npos && text.find_first_of("[{<") == std::string::npos) {
    value = fmt::format("{}{}{}", text, text[gap] == ',' ? ", " : " ",
                        fmt::join(added, text[gap] == ',' ? ", " : " "));
    return edit;
  }
  if (!value.is_array()) value = IsEmptyJson(value) ? Json::array() : Json::array({value});
  for (const std::string& name : added) value.push_back(name);
  return edit;
}

}  // namespace

TagEditor::Edit TagEditor::Update(size_t index, const std::optional<std::string>& name) const {
  const Tag& tag = tags_.at(index);
  if (name && name != tag.name) return {index, ValidTag(*name)};
  // As SQL read it, so the spelling stays.
  const std::string_view text =
      tag.place.node != nullptr ? std::string_view(tag.place.node->scalar) : content_.text();
  return {index, std::string(text.substr(tag.range.begin, tag.range.end - tag.range.begin))};
}

TagEditor::Edit TagEditor::Insert(std::string_view name) { return {std::nullopt, ValidTag(name)}; }

std::string TagEditor::Apply(std::span<const Edit> edits) const {
  TagChanges changes;
  std::vector<std::string> added;
  for (const Edit& edit : edits) {
    if (!edit.index) {
      added.push_back(edit.name.value());
      continue;
    }
    changes[*edit.index] = edit.name;
    if (edit.name == Update(*edit.index, std::nullopt).name) changes.erase(*edit.index);
  }
  MergeRepeats(tags_, changes, added);
  std::string text =
      EditProperties(EditBodyTags(content_, tags_, changes), EditsOfTagProperties(tags_, changes));
  if (added.empty()) return text;
  return EditProperties(text, std::vector{AddTags(ParseNote(text), added)});
}

}  // namespace datanotes
