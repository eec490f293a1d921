#include "vault/note/edit.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "vault/error.h"
#include "vault/note/front_matter.h"
#include "vault/note/note.h"
#include "vault/text.h"
#include "vault/yaml/entries.h"
#include "vault/yaml/lines.h"
#include "vault/yaml/splicer.h"
#include "vault/yaml/writer.h"

namespace datanotes {
namespace {

using yaml::Node;

void RequireReadable(std::string_view text, const Fences& fences) {
  if (const auto problem = CheckReadable(text, fences))
    Fail(Code::kConstraint, "{}", problem->message);
}

// Refuses a note that has a flaw, or a broken entry for whose key `replaced` is false.
template <typename Replaced>
void RequireSound(const Note& note, Replaced replaced) {
  if (note.unreadable) Fail(Code::kConstraint, "{}", note.unreadable->message);
  if (note.flaw) Fail(Code::kConstraint, "{}", note.flaw->message);
  for (const Property& property : note.properties) {
    if (!property.fault.empty() && !replaced(property.key)) {
      Fail(Code::kConstraint, "line {}: {}", property.line, property.fault);
    }
  }
}

void RequireSound(const Note& note) {
  RequireSound(note, [](std::string_view /*key*/) { return false; });
}

[[noreturn]] void RefuseUnsafeEdit() {
  Fail(Code::kConstraint,
       "the front matter is laid out so that this edit would change how it reads; rewrite it as "
       "plain 'key: value' lines");
}

std::string WithEmptyFront(std::string_view text) {
  const size_t start = yaml::BomSize(text);
  return fmt::format("{0}---{1}---{1}{2}", text.substr(0, start), yaml::LineBreakOf(text),
                     text.substr(start));
}

// Makes each item of `list` read, untyped, as it does in the edit's column: 2024 in a list of
// strings as "2024". It then compares equal to the edit's, and so stays as it is written.
void TypeItems(Node& list, const PropertyEdit& edit) {
  if (edit.type == nullptr || edit.type->type != Type::kList || list.kind != Node::Kind::kList)
    return;
  const ValueType type{.type = edit.type->items, .values = edit.type->values};
  for (Node& item : list.children) {
    if (item.kind != Node::Kind::kScalar || type.type == Type::kJson) continue;
    const Json typed = ValueToJson(type, View(ValueFromYaml(type, item).value));
    if (typed.is_null()) continue;
    item.plain = !typed.is_string();
    item.scalar = typed.is_string() ? typed.get<std::string>() : yaml::WriteInline(typed, {});
  }
}

// The edits of one note that has a front matter.
class FrontEdit {
 public:
  FrontEdit(std::string_view text, const Fences& fences, std::span<const PropertyEdit> edits)
      : text_(text),
        fences_(fences),
        front_(ReadFrontMatter(text, fences)),
        entries_(text.substr(0, fences.yaml_end), front_.map),
        edit_of_(entries_.size()) {
    std::unordered_map<std::string, const PropertyEdit*> by_key;
    for (const PropertyEdit& edit : edits) {
      // Removing one spelling of a key and setting another sets it.
      const PropertyEdit*& held = by_key[Fold(edit.key)];
      if (held == nullptr || edit.value || held->key == edit.key) held = &edit;
    }
    Plan(edits, by_key);
  }

  std::string Apply() {
    for (const yaml::Manner manner : {yaml::Manner::kNatural, yaml::Manner::kWary}) {
      yaml::Splicer splicer(text_, fences_.yaml_end, manner);
      for (size_t i = 0; i < entries_.size(); ++i) {
        if (edit_of_[i] == nullptr || change_.erased[i]) continue;
        splicer.Assign(entries_, i, *edit_of_[i]->value, edit_of_[i]->strings);
      }
      splicer.ReshapeRoot(front_.map, change_);
      std::string edited = splicer.Finish();
      if (ReadsAsPlanned(edited, /*last_try=*/manner == yaml::Manner::kWary)) return edited;
    }
    RefuseUnsafeEdit();
  }

 private:
  // An entry of the result: an old one that is untouched, or an edit's.
  struct Planned {
    const std::string* key;
    const Node* old;
    const PropertyEdit* edit;
  };

  void Plan(std::span<const PropertyEdit> edits,
            const std::unordered_map<std::string, const PropertyEdit*>& by_key) {
    change_.erased.resize(entries_.size());
    std::unordered_map<std::string, int> seen;
    seen.reserve(entries_.size());
    bool sound = !front_.flaw;
    for (size_t i = 0; i < entries_.size(); ++i) {
      const std::string& key = entries_.key(i).scalar;
      const std::string folded = Fold(key);
      const bool repeat = seen[folded]++ > 0;
      const auto found = by_key.find(folded);
      if (found == by_key.end() || (key.empty() && front_.IsBroken(i))) {
        sound = sound && !repeat && !front_.IsBroken(i);
        planned_.push_back({&key, &entries_.value(i), nullptr});
        continue;
      }
      const PropertyEdit& edit = *(edit_of_[i] = found->second);
      change_.erased[i] = repeat || !edit.value || front_.IsBroken(i);
      if (repeat || !edit.value) continue;
      if (front_.IsBroken(i)) {
        const size_t end = entries_.End(i);
        change_.additions.push_back({i, &key, &*edit.value, edit.strings,
                                     text_.substr(end, yaml::LineEnd(text_, end) - end)});
      }
      TypeItems(front_.map.children[2 * i + 1], edit);
      planned_.push_back({&key, nullptr, &edit});
    }
    if (!sound) {
      RequireSound(ParseNote(text_), [&](std::string_view key) {
        return !key.empty() && by_key.contains(Fold(key));
      });
    }
    for (const PropertyEdit& edit : edits) {
      const std::string folded = Fold(edit.key);
      if (!edit.value || seen.contains(folded) || by_key.at(folded) != &edit) continue;
      change_.additions.push_back({entries_.size(), &edit.key, &*edit.value, edit.strings});
      planned_.push_back({&edit.key, nullptr, &edit});
    }
  }

  bool ReadsAsPlanned(std::string_view edited, bool last_try) const {
    const Fences fences = FindFences(edited);
    RequireReadable(edited, fences);
    if (edited.size() - fences.body != text_.size() - fences_.body) return false;
    FrontMatter front = ReadFrontMatter(edited, fences);
    std::vector<Node>& nodes = front.map.children;
    if (front.flaw || nodes.size() != 2 * planned_.size()) return false;
    for (size_t i = 0; i < planned_.size(); ++i) {
      const Planned& plan = planned_[i];
      Node& value = nodes[2 * i + 1];
      if (front.IsBroken(i) && last_try && plan.edit != nullptr) {
        Fail(Code::kConstraint, "'{}' cannot be written: {}", CutUtf8(*plan.key, 80),
             front.faults[i]);
      }
      if (front.IsBroken(i) || nodes[2 * i].scalar != *plan.key) return false;
      if (plan.edit != nullptr) TypeItems(value, *plan.edit);
      if (!(plan.edit != nullptr ? yaml::ReadsAs(value, *plan.edit->value)
                                 : yaml::Alike(value, *plan.old))) {
        return false;
      }
    }
    return true;
  }

  std::string_view text_;
  Fences fences_;
  FrontMatter front_;
  yaml::Entries entries_;
  std::vector<const PropertyEdit*> edit_of_;  // For each entry; null if it is untouched.
  yaml::Reshaping change_;
  std::vector<Planned> planned_;
};

}  // namespace

std::string EditProperties(std::string_view text, std::span<const PropertyEdit> edits) {
  const Fences fences = FindFences(text);
  RequireReadable(text, fences);
  if (fences.flaw) Fail(Code::kConstraint, "{}", fences.flaw->message);
  if (fences.present()) return FrontEdit(text, fences, edits).Apply();
  const bool sets = std::any_of(edits.begin(), edits.end(),
                                [](const PropertyEdit& edit) { return edit.value.has_value(); });
  return sets ? EditProperties(WithEmptyFront(text), edits) : std::string(text);
}

std::string RenameProperty(std::string_view text, std::string_view from, std::string_view to) {
  const Note note = ParseNote(text);
  const Property* property = note.Find(from);
  if (property == nullptr || property->key == to) return std::string(text);
  RequireSound(note);
  if (const Property* taken = note.Find(to); taken != nullptr && taken != property) {
    Fail(Code::kConstraint, "line {}: the key '{}' is there already; rename or remove it first",
         taken->line, taken->key);
  }
  const Fences fences = FindFences(text);
  const FrontMatter front = ReadFrontMatter(text, fences);
  const auto index = static_cast<size_t>(property - note.properties.data());
  yaml::Splicer splicer(text, fences.yaml_end, yaml::Manner::kNatural);
  splicer.Rename(yaml::Entries(text, front.map), index, to);
  std::string edited = splicer.Finish();

  const Note result = ParseNote(edited);
  RequireSound(result);
  const auto alike = [&](const Property& old, const Property& now) {
    return now.key == (&old == property ? to : old.key) && yaml::Alike(old.value, now.value);
  };
  if (!std::equal(note.properties.begin(), note.properties.end(), result.properties.begin(),
                  result.properties.end(), alike)) {
    RefuseUnsafeEdit();
  }
  return edited;
}

std::string ReplaceBody(std::string_view text, std::string_view body) {
  const Note note = ParseNote(text);
  if (!note.unreadable && note.body == body) return std::string(text);
  RequireSound(note);
  const Fences fences = FindFences(text);
  const std::string_view front = text.substr(0, fences.body);
  std::string edited = fmt::format("{}{}", front, body);
  if (const Fences now = FindFences(edited); now.body != front.size() || now.flaw) {
    // The body would run into the closing line, or be taken for a front matter or a BOM.
    const std::string_view line_break = yaml::LineBreakOf(fences.present() ? front : body);
    edited = front;
    if (!fences.present()) edited += fmt::format("---{}---", line_break);
    if (!edited.ends_with('\r')) edited += line_break;
    if (edited.ends_with('\r') && body.starts_with('\n')) edited += '\n';
    edited += body;
  }
  RequireReadable(edited, fences);
  return edited;
}

std::string NewNote(std::span<const PropertyEdit> properties, std::string_view body) {
  std::string text = EditProperties("---\n---\n", properties);
  text += body;
  RequireReadable(text, {});
  return text;
}

}  // namespace datanotes
