// The input is text that SQL gives for a column of each type, and a title that names a file.
#include <array>
#include <string>

#include "base/path.h"
#include "tests/fuzz/fuzzing.h"
#include "vault/note/edit.h"
#include "vault/note/file_name.h"
#include "vault/note/links.h"
#include "vault/note/note.h"
#include "vault/note/value.h"

namespace datanotes {
namespace {

void CheckRoundTrip(const ValueType& type, std::string_view text) {
  const Conversion given = ValueFromSql(type, text);
  if (IsNull(given.value)) return;
  Promise(given.fault.empty(), "a value has no fault");
  Promise(ValueFromSql(type, Borrow(given.value)).value == given.value,
          "a canonical value stays so", TypeName(type.element()));
  const bool dates = type.element() == Type::kDate || type.element() == Type::kDatetime;
  const std::array edits{PropertyEdit{"key", ValueToJson(type, Borrow(given.value)),
                                      dates ? yaml::Strings::kDates : yaml::Strings::kText, &type}};
  const auto note = UnlessRefused([&] { return NewNote(edits, ""); });
  Promise(note || text.size() > 120, "any value within the limits can be written");
  if (!note) return;
  Promise(ValueFromYaml(type, ParseNote(*note).properties.at(0).value).value == given.value,
          "a written value reads back", *note);
}

}  // namespace

void Fuzz(std::string_view input) {
  for (int i = 0; i < static_cast<int>(Type::kList); ++i) {
    const auto type = static_cast<Type>(i);
    CheckRoundTrip({.type = type, .values = {"open", "No", "1"}}, input);
    CheckRoundTrip({.type = Type::kList, .items = type, .values = {"open", "No", "1"}}, input);
  }
  const std::string name = UsableName(input);
  const std::string file = name + "-99999.md";
  Promise(SafePath(file) == file && file.size() <= 255 && !IsConflictCopy(name + ".md"),
          "a name is usable", name);
  Promise(LinkName(fmt::format("[[{}]]", name)) == name, "a link can name it", name);
}

}  // namespace datanotes
