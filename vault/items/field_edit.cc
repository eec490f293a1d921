#include "vault/items/field_edit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>
#include <variant>

#include "base/error.h"
#include "base/text.h"
#include "vault/items/body_edit.h"
#include "vault/items/field_value.h"
#include "vault/items/tags.h"
#include "vault/note/dates.h"
#include "vault/note/edit.h"
#include "vault/note/scalar.h"

namespace datanotes {
namespace {

using FieldEdit = FieldEditor::Edit;

// The rows of one property or inline field, and the edit of each, or null.
struct FieldGroup {
  std::span<const NoteField> rows;
  std::vector<const FieldEdit*> edits;

  const NoteField& first() const { return rows.front(); }
  bool Deletes(size_t row) const { return edits[row] != nullptr && edits[row]->deletes; }
  bool IsDeleted() const {
    return std::ranges::all_of(edits,
                               [](const FieldEdit* e) { return e != nullptr && e->deletes; });
  }
  // Null if the row keeps its value.
  const Value* NewValue(size_t row) const {
    return edits[row] != nullptr && edits[row]->value ? &*edits[row]->value : nullptr;
  }
  std::optional<std::string> NewKey() const {
    std::optional<std::string> key;
    for (const FieldEdit* edit : edits) {
      if (edit == nullptr || !edit->key) continue;
      if (key && key != edit->key) {
        Fail(Code::kConstraint, "the items of the list '{}' share one key; give them the same",
             first().key);
      }
      key = edit->key;
    }
    return key;
  }
};

std::vector<FieldGroup> GroupFields(const std::vector<NoteField>& fields,
                                    std::span<const FieldEdit> edits) {
  std::vector<const FieldEdit*> edit_of(fields.size());
  for (const FieldEdit& edit : edits) {
    if (edit.index) edit_of.at(*edit.index) = &edit;
  }
  std::vector<FieldGroup> groups;
  for (size_t begin = 0, end = 0; begin < fields.size(); begin = end) {
    FieldGroup& group = groups.emplace_back();
    for (; end < fields.size() && fields[end].key.data() == fields[begin].key.data(); ++end) {
      group.edits.push_back(edit_of[end]);
    }
    group.rows = std::span(fields).subspan(begin, end - begin);
  }
  return groups;
}

std::string ValidKey(const Value& given) {
  std::string key = OneLine(ToText(Borrow(given)), "key");
  if (key.empty()) Fail(Code::kConstraint, "a field needs a key that is not empty");
  return key;
}

void RequireFinite(const Value& value) {
  const double* real = std::get_if<double>(&value);
  if (real != nullptr && !std::isfinite(*real)) {
    Fail(Code::kConstraint, "the value is infinite; give a finite number, or text");
  }
}

// SQL has no booleans, lists or maps, so a value that was one stays one where it can be.
Json PropertyJson(const Value& value, const yaml::Node* old) {
  const std::string text = ToText(Borrow(value));
  if (old != nullptr && yaml::TypedScalar(*old).is_boolean()) {
    if (text == "true" || value == Value(int64_t{1})) return true;
    if (text == "false" || value == Value(int64_t{0})) return false;
  }
  if (old != nullptr && old->kind != yaml::Node::Kind::kScalar && Json::accept(text)) {
    if (Json json = ParseJson(text, "the value"); json.is_structured()) return json;
  }
  if (const auto* integer = std::get_if<int64_t>(&value)) return *integer;
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return IsNull(value) ? Json() : Json(text);
}

// Likewise for a date without quotes.
bool StaysBareDate(const yaml::Node& old, const Value& value) {
  return old.plain && ParseInstant(old.scalar) && ParseInstant(ToText(Borrow(value)));
}

std::optional<PropertyEdit> EditOfProperty(const FieldGroup& group) {
  const Property& property = *group.first().place.property;
  if (group.IsDeleted()) return PropertyEdit{property.key, std::nullopt};
  std::optional<PropertyEdit> edit;
  bool dates = true;
  for (size_t i = 0; i < group.rows.size(); ++i) {
    const Value* value = group.NewValue(i);
    if (value == nullptr && !group.Deletes(i)) continue;
    if (!edit) edit = EditInPlace(property);
    const PropertyPlace& place = group.rows[i].place;
    Json& json = edit->value.value();
    if (value == nullptr) {
      edit->dropped.at(i) = true;
      continue;
    }
    dates = dates && StaysBareDate(*place.node, *value);
    // The one row of an empty list becomes its first item.
    const bool in_list = json.is_array();
    (in_list ? json[i] : json) =
        PropertyJson(*value, in_list && !place.index ? nullptr : place.node);
  }
  if (!edit) return edit;
  if (dates) edit->strings = yaml::Strings::kDates;
  DropItems(*edit);
  return edit;
}

// `values` as a new property, or added to `old`, or in place of its single value.
PropertyEdit AddToProperty(const std::string& key, const Property* old,
                           const std::vector<const Value*>& values) {
  const bool was_list = old != nullptr && old->value.kind == yaml::Node::Kind::kList;
  // Obsidian reads its own three only as lists.
  const bool list = was_list || values.size() > 1 ||
                    (!IsNull(*values.front()) &&
                     (IsTagsKey(key) || SameName(key, "aliases") || SameName(key, "cssclasses")));
  PropertyEdit edit = was_list ? EditInPlace(*old) : PropertyEdit{key, Json()};
  const yaml::Node* like = old != nullptr && !was_list ? &old->value : nullptr;
  if (was_list && !old->value.children.empty()) like = &old->value.children.back();
  bool dates = like != nullptr;
  Json& json = edit.value.value();
  for (const Value* value : values) {
    dates = dates && StaysBareDate(*like, *value);
    if (list) {
      json.push_back(PropertyJson(*value, like));
    } else {
      json = PropertyJson(*value, like);
    }
  }
  if (dates) edit.strings = yaml::Strings::kDates;
  return edit;
}

// Whether `key:: written`, alone in a note, is this field.
bool ReadsAlone(Notation notation, std::string_view key, std::string_view written,
                const std::vector<Value>& values) {
  std::string line = fmt::format("{}:: {}", key, written);
  if (notation == Notation::kBrackets) line = '[' + line + ']';
  if (notation == Notation::kParentheses) line = '(' + line + ')';
  const Content content(line);
  return std::ranges::equal(
      FindFields(content), values, [&](const NoteField& field, const Value& v) {
        return field.key == key && field.value == v && field.written.notation == notation;
      });
}

void RequireInlineKey(Notation notation, const std::string& key) {
  if (ReadsAlone(notation, key, "0", {int64_t{0}})) return;
  Fail(Code::kConstraint,
       "{} cannot be the key of an inline field; use letters, digits, spaces, _, - and /",
       QuotedExcerpt(key));
}

// Text gets quotes only if it had them, or would otherwise read as a number or a list.
std::string SpellInline(const Value& value, Notation notation, bool in_list, bool quoted) {
  const std::string text = ToText(Borrow(value));
  OneLine(text, "value");
  std::string in_quotes = "\"";
  for (const char c : text) in_quotes.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  in_quotes += '"';
  std::vector<Value> values = {value};
  if (in_list) values.emplace_back(int64_t{0});
  for (const std::string& written : {quoted ? in_quotes : text, text, in_quotes}) {
    if (ReadsAlone(notation, "k", in_list ? written + ", 0" : written, values)) return written;
  }
  Fail(Code::kConstraint,
       "the value {} would break out of its inline field; leave out stray brackets, other fields "
       "and marks such as ` $ %% <!--",
       QuotedExcerpt(text));
}

std::string SpellInline(const Content& content, const NoteField& field, const Value& value) {
  const bool in_list = content.Text(field.range) != content.Text(field.written.value);
  return SpellInline(value, field.written.notation, in_list,
                     content.Text(field.range).starts_with('"'));
}

// The splices of a body, and the inline fields that it must then have.
class InlineFieldEdit {
 public:
  explicit InlineFieldEdit(const Content& content) : content_(content) {}

  void Change(const FieldGroup& group) {
    const InlineField& written = group.first().written;
    if (group.IsDeleted()) return cuts_.push_back(written.whole);
    const auto key = group.NewKey();
    if (key) splices_.push_back({written.key.begin, written.key.end, *key});
    bool follows_kept = false;
    for (size_t i = 0; i < group.rows.size(); ++i) {
      const NoteField& row = group.rows[i];
      if (group.Deletes(i)) {
        splices_.push_back(follows_kept ? Splice{group.rows[i - 1].range.end, row.range.end}
                                        : Splice{row.range.begin, group.rows[i + 1].range.begin});
        continue;
      }
      follows_kept = true;
      const Value* value = group.NewValue(i);
      if (value != nullptr) SetValue(row, SpellInline(content_, row, *value));
      wanted_.emplace_back(key.value_or(std::string(row.key)),
                           value != nullptr ? *value : row.value);
    }
  }

  void Add(const std::string& key, const Value& value) {
    const std::string written = SpellInline(value, Notation::kLine, false, false);
    lines_.push_back(fmt::format("{}::{}{}", key, written.empty() ? "" : " ", written));
    wanted_.emplace_back(key, value);
  }

  std::string Finish() {
    for (Splice& cut : CutOut(content_, std::move(cuts_))) splices_.push_back(std::move(cut));
    if (!lines_.empty()) AddLinesAtEnd();
    if (splices_.empty()) return std::string(content_.text());
    auto edited = SpliceBody(content_, std::move(splices_));
    if (!edited || !ReadsBack(*edited)) RefuseSideEffect("the field");
    return *std::move(edited);
  }

 private:
  void SetValue(const NoteField& row, const std::string& written) {
    const std::string_view text = content_.text();
    const size_t after = text.find("::", row.written.key.end) + 2;
    if (row.range.begin == row.range.end) {
      splices_.push_back({after, yaml::SkipSpaces(text, after), ' ' + written});
    } else {
      splices_.push_back({written.empty() ? after : row.range.begin, row.range.end, written});
    }
  }

  // A line just below a list, a quote or a table would be part of it.
  void AddLinesAtEnd() {
    const size_t end = EndOfLines(content_, {content_.body(), content_.text().size()});
    const std::string_view above = Trim(content_.Text({content_.body(), end}));
    const Content last_line(above.substr(above.find_last_of("\r\n") + 1));
    const std::vector<NoteField> fields = FindFields(last_line);
    const bool follows_field = !fields.empty() && fields.front().written.whole.begin == 0;
    if (!above.empty() && !follows_field) lines_.emplace(lines_.begin());
    splices_.push_back(AddLines(content_, end, lines_));
  }

  bool ReadsBack(const std::string& edited) const {
    const Content result(edited);
    std::vector<NoteField> fields = FindFields(result);
    std::erase_if(fields, [](const NoteField& field) { return field.place.property != nullptr; });
    return std::ranges::equal(fields, wanted_, [](const NoteField& field, const auto& want) {
      return field.key == want.first && field.value == want.second;
    });
  }

  const Content& content_;
  std::vector<Splice> splices_;
  std::vector<Range> cuts_;
  std::vector<std::string> lines_;
  std::vector<std::pair<std::string, Value>> wanted_;
};

}  // namespace

FieldEditor::FieldEditor(const Content& content) : content_(content), fields_(FindFields(content)) {
  for (const Property& property : content.note().properties) {
    properties_.emplace(Fold(property.key), &property);
  }
}

const Property* FieldEditor::FindProperty(const std::string& key) const {
  const auto found = properties_.find(Fold(key));
  return found != properties_.end() ? found->second : nullptr;
}

FieldEditor::Edit FieldEditor::Update(size_t index, const std::optional<Value>& key,
                                      std::optional<Value> value) const {
  const NoteField& field = fields_.at(index);
  const Property* property = field.place.property;
  Edit edit{.index = index};
  if (key && ToText(Borrow(*key)) != field.key) {
    edit.key = ValidKey(*key);
    const Property* taken = property != nullptr ? FindProperty(*edit.key) : nullptr;
    if (taken != nullptr && taken != property) RefuseTakenKey(*taken);
    if (property == nullptr) RequireInlineKey(field.written.notation, *edit.key);
  }
  if (value && *value != field.value) {
    RequireFinite(*value);
    if (property == nullptr) SpellInline(content_, field, *value);
    edit.value = std::move(value);
  }
  return edit;
}

FieldEditor::Edit FieldEditor::InsertProperty(const Value& key, Value value, IfHeld if_held) const {
  RequireFinite(value);
  Edit edit{.key = ValidKey(key), .value = std::move(value)};
  const Property* held = FindProperty(*edit.key);
  const bool is_free =
      held == nullptr || (held->fault.empty() &&
                          (held->value.IsNull() || held->value.kind == yaml::Node::Kind::kList));
  if (!is_free && if_held == IfHeld::kRefuse) {
    Fail(Code::kConstraint,
         "line {}: the property '{}' has a value already; use UPDATE or INSERT OR REPLACE",
         held->line, held->key);
  }
  return edit;
}

FieldEditor::Edit FieldEditor::InsertLine(const Value& key, Value value) {
  RequireFinite(value);
  SpellInline(value, Notation::kLine, /*in_list=*/false, /*quoted=*/false);
  Edit edit{.key = ValidKey(key), .value = std::move(value), .in_body = true};
  RequireInlineKey(Notation::kLine, *edit.key);
  return edit;
}

std::string FieldEditor::Apply(std::span<const Edit> edits) const {
  InlineFieldEdit body(content_);
  std::vector<PropertyEdit> properties;
  std::vector<KeyRename> renames;
  for (const FieldGroup& group : GroupFields(fields_, edits)) {
    if (group.first().place.property == nullptr) {
      body.Change(group);
      continue;
    }
    if (auto edit = EditOfProperty(group)) properties.push_back(*std::move(edit));
    if (auto key = group.NewKey()) renames.emplace_back(group.first().key, *std::move(key));
  }
  std::vector<const std::string*> keys;  // As first given.
  std::map<std::string, std::vector<const Value*>> added;
  for (const Edit& edit : edits) {
    if (edit.index) continue;
    const std::string& key = edit.key.value();
    if (edit.in_body) {
      body.Add(key, edit.value.value());
      continue;
    }
    std::vector<const Value*>& values = added[Fold(key)];
    if (values.empty()) keys.push_back(&key);
    values.push_back(&edit.value.value());
  }
  for (const std::string* key : keys) {
    properties.push_back(AddToProperty(*key, FindProperty(*key), added[Fold(*key)]));
  }
  return RenameProperties(EditProperties(body.Finish(), properties), renames);
}

}  // namespace datanotes
