#include "vault/note/note.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "vault/note/front_matter.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

std::string EntryFault(std::string_view key, std::string_view reason) {
  if (key.empty()) return fmt::format("this line cannot be read: {}", reason);
  return fmt::format("the entry '{}' cannot be read: {}", CutUtf8(key, 80), reason);
}

// Finds `tags: #moss` and `color: #fa0`, which YAML reads as empty.
void FindLostValues(std::string_view text, const std::string& key, const yaml::Node& value,
                    Problems& slips) {
  if (const std::string_view comment = yaml::HashInPlaceOf(text, value); !comment.empty()) {
    slips.push_back(
        {.code = "comment",
         .message = fmt::format("'{}' under '{}' is a comment to YAML, and no value; put "
                                "it in double quotes, or a space after the '#'",
                                CutUtf8(comment, 80), CutUtf8(key, 80)),
         .line = value.line});
  }
  if (value.alias) return;
  for (const yaml::Node& child : value.children) FindLostValues(text, key, child, slips);
}

// Makes `value` null. What it and its `rival` held stays below it, for the sake of their links.
void Void(yaml::Node& value, yaml::Node rival) {
  if (!value.IsNull()) {
    yaml::Node held = std::exchange(value, {});
    value.children.push_back(std::move(held));
  }
  value.children.push_back(std::move(rival));
}

// Leaves the first of each repeated key, as a broken entry.
void MergeRepeatedKeys(std::vector<Property>& properties) {
  std::vector<std::pair<uint64_t, size_t>> digests;
  digests.reserve(properties.size());
  for (size_t i = 0; i < properties.size(); ++i) {
    const Property& property = properties[i];
    if (property.key.empty() && !property.fault.empty()) continue;
    digests.emplace_back(FoldedDigest(property.key, 0), i);
  }
  std::sort(digests.begin(), digests.end());
  bool merged = false;
  for (size_t run = 0, i = 1; i < digests.size(); ++i) {
    Property& first = properties[digests[run].second];
    Property& again = properties[digests[i].second];
    if (digests[i].first != digests[run].first || !SameName(first.key, again.key)) {
      run = i;
      continue;
    }
    if (!yaml::Alike(first.value, again.value)) Void(first.value, std::move(again.value));
    if (i == run + 1) {
      first.fault = fmt::format("the key '{}' is repeated, on lines {} and {}; keep one",
                                CutUtf8(first.key, 80), first.line, again.line);
    }
    again.line = 0;
    merged = true;
  }
  if (merged)
    std::erase_if(properties, [](const Property& property) { return property.line == 0; });
}

}  // namespace

size_t BodyOffset(std::string_view text) { return FindFences(text).body; }

const Property* Note::Find(std::string_view key) const {
  for (const Property& property : properties) {
    if (property.key == key) return &property;
  }
  for (const Property& property : properties) {
    if (SameName(property.key, key)) return &property;
  }
  return nullptr;
}

Note ParseNote(std::string_view text) {
  const Fences fences = FindFences(text);
  Note note{.unreadable = CheckReadable(text, fences)};
  if (note.unreadable) {
    note.unreadable->claim = GuessClaim(text);
    return note;
  }
  note.body = text.substr(fences.body);
  FrontMatter front = ReadFrontMatter(text, fences);
  note.flaw = std::move(front.flaw);
  if (note.flaw) note.flaw->claim = GuessClaim(text);
  std::vector<yaml::Node>& nodes = front.map.children;
  note.properties.reserve(nodes.size() / 2);
  for (size_t i = 0; i < nodes.size() / 2; ++i) {
    yaml::Node& key = nodes[2 * i];
    std::string fault = front.IsBroken(i) ? EntryFault(key.scalar, front.faults[i]) : std::string();
    if (fault.empty()) FindLostValues(text, key.scalar, nodes[2 * i + 1], note.slips);
    if (key.plain && key.scalar.starts_with("\u00A0")) {
      note.slips.push_back({.code = "unknown_key",
                            .message = yaml::BlameNoBreakSpace(key.scalar)->reason,
                            .line = key.line});
    }
    note.properties.push_back(
        {std::move(key.scalar), std::move(nodes[2 * i + 1]), key.line, std::move(fault)});
  }
  MergeRepeatedKeys(note.properties);
  return note;
}

std::string PropertiesJson(const Note& note) {
  std::string json = "{";
  for (const Property& property : note.properties) {
    if (!property.fault.empty()) continue;
    if (json.size() > 1) json += ',';
    yaml::AppendJsonString(json, property.key);
    json += ':';
    yaml::AppendJson(json, property.value);
  }
  json += '}';
  return json;
}

}  // namespace datanotes
