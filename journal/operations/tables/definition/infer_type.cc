#include "journal/operations/tables/definition/infer_type.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "base/json.h"
#include "base/text.h"
#include "vault/note/links.h"

namespace datanotes {
namespace {

// Keys that Obsidian always treats as lists of text.
constexpr std::array<std::string_view, 3> kListKeys = {"tags", "aliases", "cssclasses"};

// Keys whose values are names and codes, however much like numbers the ones so far look.
constexpr std::array<std::string_view, 16> kTextKeys = {
    "title",   "name",     "isbn",       "isbn10", "isbn13", "issn",        "ean",       "zip",
    "zipcode", "postcode", "postalcode", "phone",  "mobile", "phonenumber", "telephone", "barcode"};

// Whether `odd` values among `total` are few enough to be slips.
bool AreFew(size_t odd, size_t total) {
  return odd * 2 < total && odd <= std::max<size_t>(1, std::min(total / 4, total / 10 + 3));
}

bool Reads(Type type, const Json& value) {
  return ValueFromJson({.type = type}, value).fault.empty();
}

// As 0306406152, 02134 and +4930123456 are, and as a run of digits too long for an integer is.
bool IsCode(std::string_view text) {
  const size_t sign = text.starts_with('+') ? 1 : 0;
  if (text.size() < 3 || text.find_first_not_of("0123456789", sign) != std::string_view::npos) {
    return false;
  }
  return text[0] == '0' || (sign == 1 && text.size() > 7) || text.size() > 18;
}

}  // namespace

TypeTally::Shape TypeTally::ShapeOf(const Json& value) {
  if (value.is_structured()) return Shape::kNested;
  if (value.is_boolean()) return Shape::kBoolean;
  if (value.is_number()) return value.is_number_integer() ? Shape::kInteger : Shape::kReal;
  const auto& text = value.get_ref<const std::string&>();
  if (ParseWikilink(text)) return Shape::kLink;
  if (IsCode(text)) return Shape::kCode;
  if (Reads(Type::kNumber, value)) {
    return text.find_first_of(".eE") == std::string::npos ? Shape::kInteger : Shape::kReal;
  }
  if (Reads(Type::kBoolean, value)) return Shape::kBoolean;
  if (!Reads(Type::kDate, value)) return Shape::kText;
  return text.find(':') == std::string::npos ? Shape::kDate : Shape::kDatetime;
}

void TypeTally::Add(const Json& value) {
  const auto count = [&](const Json& item) {
    if (!IsEmptyJson(item)) ++shapes_.at(static_cast<size_t>(ShapeOf(item)));
  };
  if (IsEmptyJson(value)) return;
  ++values_;
  if (!value.is_array()) return count(value);
  ++lists_;
  if (value.size() > 1) ++long_lists_;
  std::ranges::for_each(value, count);
}

size_t TypeTally::Total() const {
  return std::accumulate(shapes_.begin(), shapes_.end(), size_t{0});
}

Type TypeTally::ElementType() const {
  const size_t total = Total();
  const auto mostly = [&](size_t fitting) { return AreFew(total - fitting, total); };
  if (total == 0) return Type::kString;
  if (!mostly(total - Count(Shape::kNested))) return Type::kJson;
  if (mostly(Count(Shape::kLink))) return Type::kLink;
  if (mostly(Count(Shape::kBoolean))) return Type::kBoolean;
  if (mostly(Count(Shape::kInteger) + Count(Shape::kReal)) && Count(Shape::kCode) == 0) {
    return Count(Shape::kReal) == 0 ? Type::kInteger : Type::kNumber;
  }
  if (mostly(Count(Shape::kDatetime))) return Type::kDatetime;
  if (mostly(Count(Shape::kDate) + Count(Shape::kDatetime))) return Type::kDate;
  return Type::kString;
}

std::optional<ValueType> TypeTally::AsDeclared(PropertyType declared) const {
  const auto if_most = [&](size_t fitting, Type type) {
    const bool fits = fitting * 2 >= Total() && lists_ * 2 <= values_;
    return fits ? std::optional(ValueType{.type = type}) : std::nullopt;
  };
  const size_t times = Count(Shape::kDate) + Count(Shape::kDatetime);
  switch (declared) {
    case PropertyType::kNumber:
      if (Count(Shape::kCode) > 0) return std::nullopt;
      return if_most(Count(Shape::kInteger) + Count(Shape::kReal),
                     Total() > 0 && Count(Shape::kReal) == 0 ? Type::kInteger : Type::kNumber);
    case PropertyType::kCheckbox:
      return if_most(Count(Shape::kBoolean), Type::kBoolean);
    case PropertyType::kDate:
      return if_most(times, Type::kDate);
    case PropertyType::kDateTime:
      return if_most(times, Type::kDatetime);
    default:
      break;
  }
  // To Obsidian a link is text, so a word among links is no slip.
  if (Count(Shape::kNested) > 0) return std::nullopt;
  const Type element = Total() > 0 && Count(Shape::kLink) == Total() ? Type::kLink : Type::kString;
  if (declared == PropertyType::kText && lists_ == 0) return ValueType{.type = element};
  return ValueType{.type = Type::kList, .items = element};
}

ValueType TypeTally::Propose(std::string_view key, std::optional<PropertyType> declared) const {
  std::string word = Fold(key);
  std::erase_if(word, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  if (std::ranges::count(kListKeys, word) > 0) return {.type = Type::kList};
  if (const auto type = declared ? AsDeclared(*declared) : std::nullopt) return *type;

  Type element = ElementType();
  const bool numeric = element == Type::kInteger || element == Type::kNumber;
  if (numeric && std::ranges::count(kTextKeys, word) > 0) element = Type::kString;
  if (element == Type::kNumber && word == "version") element = Type::kString;  // 1.10 is not 1.1.
  if (element == Type::kJson) return {.type = Type::kJson};

  // A lone value reads as a list of one, so a second author now and then is no slip.
  const bool several_names =
      (element == Type::kString || element == Type::kLink) && long_lists_ * 20 >= values_;
  if (lists_ == 0 || (AreFew(lists_, values_) && !several_names)) return {.type = element};
  return {.type = Type::kList, .items = element};
}

}  // namespace datanotes
