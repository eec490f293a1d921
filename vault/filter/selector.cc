#include "vault/filter/selector.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "vault/filter/condition.h"
#include "vault/items/tags.h"
#include "vault/markdown/wikilink.h"
#include "vault/note/front_matter.h"
#include "vault/note/link_names.h"

namespace datanotes {
namespace {

// What a note has under one key.
struct PropertyItems {
  std::vector<Json> items;  // None is empty.
  bool lone = false;        // It is no list.
};

using ItemTest = std::function<bool(const Json&)>;
using PropertyTest = std::function<bool(const PropertyItems&)>;
using NoteTest = std::function<bool(const Content&)>;

// Whether the entry is broken, or may be lost in a front matter that is.
bool IsInDoubt(const Note& note, std::string_view key) {
  if (const Property* property = note.Find(key)) return !property->fault.empty();
  const auto broken = [](const Property& property) { return !property.fault.empty(); };
  return note.flaw || std::ranges::any_of(note.properties, broken);
}

PropertyItems ReadItems(const Content& content, std::string_view key) {
  PropertyItems read;
  if (IsInDoubt(content.note(), key)) {
    for (const std::string_view item : GuessItems(content.text(), key))
      read.items.emplace_back(item);
    read.lone = read.items.size() == 1;
  } else if (const Property* property = content.note().Find(key)) {
    read.lone = property->value.kind != yaml::Node::Kind::kList;
    for (const PropertyPlace& place : PlacesIn(*property)) {
      if (Json item = yaml::ToJson(*place.node); !IsEmptyJson(item)) {
        read.items.push_back(std::move(item));
      }
    }
  }
  return read;
}

bool IsLinkItem(const Json& item) {
  return item.is_string() && ParseWikilink(Trim(item.get_ref<const std::string&>()));
}

Type TypeOfOperand(const Json& operand) {
  if (operand.is_boolean()) return Type::kBoolean;
  if (operand.is_number()) return Type::kNumber;
  if (!operand.is_string() || !ValueFromJson({.type = Type::kDate}, operand).fault.empty()) {
    return Type::kString;
  }
  return operand.get<std::string>().find(':') == std::string::npos ? Type::kDate : Type::kDatetime;
}

ItemTest CompileAs(Type type, const std::string& key, std::string_view name, const Json& operand) {
  auto column = std::make_shared<const Column>(Column{.name = key, .type = {.type = type}});
  return [column, test = CompileValueTest(*column, name, operand)](const Json& item) {
    const Value value = ValueFromJson(column->type, item).value;
    return test(Borrow(value));
  };
}

ItemTest CompileItemTest(const std::string& key, std::string_view name, const Json& operand) {
  const Type type = name.ends_with("contains") ? Type::kString : TypeOfOperand(operand);
  ItemTest plain = CompileAs(type, key, name, operand);
  if (!operand.is_string()) return plain;
  const auto& text = operand.get_ref<const std::string&>();
  if (text.starts_with("{today") || text.starts_with("{now")) {
    Fail(Code::kInvalid, "a table's rows cannot depend on {}; give a date, or make a view", text);
  }
  // As a link ignores case, so does the comparison of two.
  ItemTest link = CompileAs(Type::kLink, key, name == "contains" ? "eq" : name, LowerName(text));
  return [plain = std::move(plain), link = std::move(link)](const Json& item) {
    return IsLinkItem(item) ? link(LowerName(item.get_ref<const std::string&>())) : plain(item);
  };
}

PropertyTest AnyOfItems(ItemTest test) {
  return [test = std::move(test)](const PropertyItems& property) {
    return std::ranges::any_of(property.items, test);
  };
}

PropertyTest CompileEquals(const std::string& key, const Json& operand) {
  if (!operand.is_array() && !IsEmptyJson(operand)) {
    return AnyOfItems(CompileItemTest(key, "eq", operand));
  }
  std::vector<ItemTest> tests;
  for (const Json& item : operand.is_array() ? operand : Json::array()) {
    tests.push_back(CompileItemTest(key, "eq", item));
  }
  return [tests = std::move(tests)](const PropertyItems& property) {
    return std::ranges::equal(property.items, tests,
                              [](const Json& item, const ItemTest& test) { return test(item); });
  };
}

PropertyTest CompilePropertyTest(const std::string& key, std::string_view name,
                                 const Json& operand) {
  if (name == "eq") return CompileEquals(key, operand);
  if (name == "ne") return std::not_fn(CompileEquals(key, operand));
  if (name == "exists") {
    return CompilePropertyTest(key, MustExist(key, operand) ? "ne" : "eq", nullptr);
  }
  if (name == "in" && operand.is_array()) {
    std::vector<PropertyTest> tests;
    for (const Json& item : operand) tests.push_back(CompileEquals(key, item));
    return [tests = std::move(tests)](const PropertyItems& property) {
      return std::ranges::any_of(tests, [&](const PropertyTest& test) { return test(property); });
    };
  }
  if (name == "within") {
    Fail(Code::kInvalid, "'within' reads other notes, which a table's `where` cannot; use 'in'");
  }
  PropertyTest test = AnyOfItems(CompileItemTest(key, name, operand));
  if (name != "contains") return test;
  if (!operand.is_string()) return CompileEquals(key, operand);
  return [in_text = std::move(test),
          in_list = CompileEquals(key, operand)](const PropertyItems& property) {
    return (property.lone ? in_text : in_list)(property);
  };
}

NoteTest CompileEntry(const std::string& key, const Json& test) {
  const Json operators = test.is_object() ? test : Json::object({{"eq", test}});
  if (operators.empty()) {
    Fail(Code::kInvalid, "the condition on '{}' is empty; give it an operator", key);
  }
  std::vector<PropertyTest> tests;
  for (const auto& entry : operators.items()) {
    tests.push_back(CompilePropertyTest(key, entry.key(), entry.value()));
  }
  return [key, tests = std::move(tests)](const Content& content) {
    const PropertyItems property = ReadItems(content, key);
    return std::ranges::all_of(tests, [&](const PropertyTest& holds) { return holds(property); });
  };
}

NoteTest CompileWhere(const Json& filter) {
  if (!filter.is_object() || filter.empty()) {
    Fail(Code::kInvalid, R"(a filter is a map of conditions, such as {{"type": "book"}}, not {})",
         Dump(filter));
  }
  std::vector<NoteTest> parts;
  for (const auto& entry : filter.items()) {
    const std::string& key = entry.key();
    if (key == "not") {
      parts.emplace_back(std::not_fn(CompileWhere(entry.value())));
    } else if (key == "and" || key == "or") {
      std::vector<NoteTest> branches;
      for (const Json& each : FiltersUnder(key, entry.value())) {
        branches.push_back(CompileWhere(each));
      }
      parts.push_back(Combine(std::move(branches), key == "or"));
    } else {
      parts.push_back(CompileEntry(key, entry.value()));
    }
  }
  return Combine(std::move(parts), false);
}

// A tag holds those that are nested in it.
bool HasTag(const Content& content, const std::string& wanted) {
  const auto counts = [&](std::string_view tag) {
    return tag.starts_with(wanted) && (tag.size() == wanted.size() || tag[wanted.size()] == '/');
  };
  if (std::ranges::any_of(FindTags(content), counts, &Tag::name)) return true;
  if (!IsInDoubt(content.note(), "tags")) return false;
  return std::ranges::any_of(GuessItems(content.text(), "tags"), [&](std::string_view item) {
    return counts(Lower(item.substr(item.starts_with('#') ? 1 : 0)));
  });
}

}  // namespace

Selector::Selector(std::string_view tag, const Json& where) : tag_(Lower(tag)) {
  if (TagSize(tag) != tag.size() || tag.ends_with('/')) {
    Fail(Code::kInvalid, "'{}' is not a tag; give one, such as book or media/film", tag);
  }
  if (!where.is_null()) where_ = CompileWhere(where);
}

bool Selector::Matches(const Content& content) const {
  return (!where_ || where_(content)) && (tag_.empty() || HasTag(content, tag_));
}

}  // namespace datanotes
