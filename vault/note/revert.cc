#include "vault/note/revert.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <vector>

#include "vault/error.h"
#include "vault/note/edit.h"
#include "vault/note/front_matter.h"
#include "vault/note/note.h"
#include "vault/text.h"
#include "vault/yaml/editor.h"

namespace datanotes {
namespace {

// A front matter's entries by folded key.
class KeyedFront {
 public:
  explicit KeyedFront(std::string_view text) : note_(ParseNote(text)) {
    for (const Property& property : note_.properties) entries_[Fold(property.key)] = &property;
  }

  // The folded keys whose values differ between the two.
  std::vector<std::string> KeysUnlike(const KeyedFront& other) const {
    std::vector<std::string> keys;
    for (const Property& property : note_.properties) {
      std::string key = Fold(property.key);
      if (!AgreesOn(key, other)) keys.push_back(std::move(key));
    }
    for (const auto& [key, property] : other.entries_) {
      if (!entries_.contains(key)) keys.push_back(key);
    }
    return keys;
  }

  bool AgreesOn(const std::string& key, const KeyedFront& other) const {
    const Property* mine = Find(key);
    const Property* theirs = other.Find(key);
    if (mine == nullptr || theirs == nullptr) return mine == theirs;
    return mine->fault.empty() == theirs->fault.empty() &&
           yaml::ToJson(mine->value) == yaml::ToJson(theirs->value);
  }

  const Property* Find(const std::string& key) const {
    const auto found = entries_.find(key);
    return found != entries_.end() ? found->second : nullptr;
  }

 private:
  Note note_;
  std::map<std::string, const Property*> entries_;
};

std::string_view FrontOf(std::string_view text) { return text.substr(0, BodyOffset(text)); }
std::string_view BodyOf(std::string_view text) { return text.substr(BodyOffset(text)); }

std::string_view YamlOf(std::string_view text, const Fences& fences) {
  return text.substr(fences.yaml_begin, fences.yaml_end - fences.yaml_begin);
}

void RefuseChangedAgain(const TextEdit& edit, std::string_view now) {
  const KeyedFront before(edit.before);
  const KeyedFront after(edit.after);
  const KeyedFront current(now);
  for (const std::string& key : before.KeysUnlike(after)) {
    if (current.AgreesOn(key, after)) continue;
    const Property* spelled = after.Find(key) != nullptr ? after.Find(key) : before.Find(key);
    Fail(Code::kConstraint, "'{}' has changed since", spelled->key);
  }
  if (BodyOf(edit.before) != BodyOf(edit.after) && BodyOf(now) != BodyOf(edit.after)) {
    Fail(Code::kConstraint, "the body has changed since");
  }
}

// Gives `text` the entry `old` of `source` as it is written there, so that `no` stays unquoted.
std::string CopyEntry(std::string text, std::string_view source, const Property& old) {
  text = EditProperties(text, std::array{PropertyEdit{old.key, yaml::ToJson(old.value)}});
  const std::string key = ParseNote(text).Find(old.key)->key;
  const Fences fences = FindFences(text);
  const std::string_view front = YamlOf(text, fences);
  return text.replace(fences.yaml_begin, front.size(),
                      yaml::Copy(front, {key}, YamlOf(source, FindFences(source)), {old.key}));
}

std::string RevertKeys(const TextEdit& edit, std::string_view now) {
  const Note old = ParseNote(edit.before);
  if (old.flaw || std::ranges::any_of(old.properties, [](const Property& property) {
        return !property.fault.empty();
      })) {
    Fail(Code::kConstraint, "its front matter was broken before, and has changed since");
  }
  const std::string edited = RenameKeys(std::string(edit.after), edit.way_back);
  const KeyedFront before(edit.before);
  std::string text = RenameKeys(std::string(now), edit.way_back);
  for (const std::string& key : before.KeysUnlike(KeyedFront(edited))) {
    const Property* entry = before.Find(key);
    text = entry != nullptr ? CopyEntry(std::move(text), edit.before, *entry)
                            : EditProperties(text, std::array{PropertyEdit{key, std::nullopt}});
  }
  return text;
}

}  // namespace

std::string RevertEdit(const TextEdit& edit, std::string_view now) {
  if (now == edit.after) return std::string(edit.before);
  RefuseChangedAgain(edit, now);
  const std::string_view body = BodyOf(BodyOf(now) == BodyOf(edit.after) ? edit.before : now);
  std::string front;
  if (FrontOf(now) == FrontOf(edit.after)) {
    front = FrontOf(edit.before);
  } else if (FrontOf(edit.before) == FrontOf(edit.after)) {
    front = FrontOf(RenameKeys(std::string(now), edit.way_back));
  } else {
    front = FrontOf(RevertKeys(edit, now));
  }
  // Only where the two would run together must the editor join them, which needs a sound front.
  std::string joined = front + std::string(body);
  return BodyOffset(joined) == front.size() ? joined : ReplaceBody(front, body);
}

std::string RenameKeys(std::string text, const KeyRenames& renames) {
  for (const auto& [from, to] : renames) text = RenameProperty(text, from, to);
  return text;
}

}  // namespace datanotes
