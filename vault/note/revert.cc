#include "vault/note/revert.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "vault/note/edit.h"
#include "vault/note/front_matter.h"
#include "vault/note/line_merge.h"
#include "vault/note/note.h"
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

  bool IsSound() const {
    return !note_.flaw && !note_.unreadable &&
           std::ranges::all_of(note_.properties,
                               [](const Property& property) { return property.fault.empty(); });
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

// Gives `text` the entries of `source` under these keys, and removes those that it lacks.
std::string CopyKeys(std::string text, std::string_view source,
                     const std::vector<std::string>& keys) {
  const KeyedFront entries(source);
  for (const std::string& key : keys) {
    const Property* entry = entries.Find(key);
    text = entry != nullptr ? CopyEntry(std::move(text), source, *entry)
                            : EditProperties(text, std::array{PropertyEdit{key, std::nullopt}});
  }
  return text;
}

std::string RevertKeys(const TextEdit& edit, std::string_view now) {
  const KeyedFront before(edit.before);
  if (!before.IsSound()) {
    Fail(Code::kConstraint, "its front matter was broken before, and has changed since");
  }
  const std::string edited = RenameKeys(std::string(edit.after), edit.way_back);
  return CopyKeys(RenameKeys(std::string(now), edit.way_back), edit.before,
                  before.KeysUnlike(KeyedFront(edited)));
}

// Merging by line keeps every byte and place, but knows no YAML, so its result is checked by key.
std::optional<std::string> MergeFronts(std::string_view base, std::string_view ours,
                                       std::string_view theirs) {
  std::optional<std::string> by_line = MergeLines(base, ours, theirs);
  if (ours == base || theirs == base || ours == theirs) return by_line;
  const KeyedFront old(base);
  const KeyedFront mine(ours);
  const KeyedFront other(theirs);
  std::vector<std::string> due;  // The keys that only we changed.
  std::set<std::string> shared;  // Both changed these, perhaps in different lines of a list.
  for (std::string& key : old.KeysUnlike(mine)) {
    if (other.AgreesOn(key, mine)) continue;
    if (other.AgreesOn(key, old)) {
      due.push_back(std::move(key));
    } else if (old.Find(key) != nullptr && mine.Find(key) != nullptr &&
               other.Find(key) != nullptr) {
      shared.insert(std::move(key));
    } else {
      return std::nullopt;
    }
  }
  const std::string by_key(FrontOf(CopyKeys(std::string(theirs), ours, due)));
  if (by_line) {
    const KeyedFront merged(*by_line);
    const auto is_shared = [&](const std::string& key) { return shared.contains(key); };
    if (merged.IsSound() && std::ranges::all_of(merged.KeysUnlike(KeyedFront(by_key)), is_shared)) {
      return by_line;
    }
  }
  return shared.empty() ? std::optional(by_key) : std::nullopt;
}

// Only where the two would run together must the editor join them, which needs a sound front.
std::string JoinFrontAndBody(const std::string& front, std::string_view body) {
  std::string joined = front + std::string(body);
  return BodyOffset(joined) == front.size() ? joined : ReplaceBody(front, body);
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
  return JoinFrontAndBody(front, body);
}

std::optional<std::string> MergeEdits(std::string_view base, std::string_view ours,
                                      std::string_view theirs) {
  try {
    const auto front = MergeFronts(FrontOf(base), FrontOf(ours), FrontOf(theirs));
    const auto body = MergeLines(BodyOf(base), BodyOf(ours), BodyOf(theirs));
    if (!front || !body || FindInvalidUtf8(theirs) != std::string_view::npos) return std::nullopt;
    return JoinFrontAndBody(*front, *body);
  } catch (const Error& error) {
    // The editor refuses a front matter that the other side has broken.
    if (error.code() != Code::kConstraint && error.code() != Code::kTooBig) throw;
    return std::nullopt;
  }
}

std::string RenameKeys(std::string text, const KeyRenames& renames) {
  for (const auto& [from, to] : renames) text = RenameProperty(text, from, to);
  return text;
}

}  // namespace datanotes
