#include "journal/views/values.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "vault/note/dates.h"
#include "vault/schema/expression.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

Json ExpandLink(const Snapshot& snapshot, std::string_view from, const Column& column,
                const std::string& link) {
  const std::optional<Wikilink> parts = ParseWikilink(link);
  const std::optional<NoteRef> note =
      parts ? Resolve(snapshot, from, parts->target, column.ref) : std::nullopt;
  if (!note || ArchiveOf(snapshot.schema(), note->path()) != nullptr) return link;
  Json expanded = {{"path", note->path()}};
  if (note->kind() == NoteKind::kNote) {
    expanded.update(ParseJson(snapshot.Properties(*note), "a note's properties"));
  }
  return expanded;
}

}  // namespace

KeyReader::KeyReader(const Table& table, std::string_view name)
    : key_(ResolveKey(table, name, true)) {
  if (!key_.fault.empty()) throw Error(Code::kInvalid, key_.fault);
  const Column& read = key_.described();
  column_ = {.name = key_.hops.empty() ? read.name : std::string(name),
             .type = read.type,
             .ordered = read.ordered,
             .ref = read.ref};
  const auto is_list = [](const Hop& hop) {
    return hop.table->columns[hop.column].type.type == Type::kList;
  };
  if (std::any_of(key_.hops.begin(), key_.hops.end(), is_list)) {
    column_.type.items = read.type.element();
    column_.type.type = Type::kList;
  }
}

Value KeyReader::Read(const Row& row, const Neighbours& neighbours) const {
  std::string scratch;
  if (key_.hops.empty()) return Own(ReadKey(key_, row, neighbours, scratch));
  const Linked linked = FollowHops(key_.hops, row, neighbours);
  Json list = Json::array();
  for (const auto& target : linked.rows) {
    const Cell value = ReadKey(key_, *target, neighbours, scratch);
    if (column_.type.type != Type::kList) return Own(value);
    if (IsNull(value)) continue;
    const Json json = ValueToJson(key_.described().type, value);
    if (key_.described().type.type == Type::kList) {
      list.insert(list.end(), json.begin(), json.end());
    } else {
      list.push_back(json);
    }
  }
  return list.empty() ? Value() : Value(Dump(list));
}

ViewExpression::ViewExpression(std::string_view written) : text(Trim(written)), name(text) {
  const std::optional<Expression> expression = ParseExpression(text);
  if (expression && expression->form == Expression::Form::kDate) {
    name = expression->columns.front();
    days = expression->days;
  }
}

Column ViewExpression::Describe(const Column& source) const {
  if (!days) return source;
  const Type type = source.type.type;
  if (type != Type::kDate && type != Type::kDatetime && type != Type::kString) {
    Fail(Code::kInvalid, "'{}' needs a date or a datetime, which '{}' is not", text, name);
  }
  return {.name = text, .type = {.type = Type::kDate}};
}

Value ViewExpression::Apply(const Cell& value) const {
  if (!days) return Own(value);
  const std::optional<std::string> date = CanonicalDate(ToText(value));
  return date ? Value(AddDays(*date, *days)) : Value();
}

NoteRef NoteOf(const ViewInput& input, const Cell& id) {
  return input.snapshot.Find(static_cast<NoteId>(std::get<int64_t>(id))).value();
}

Value ExpandLinks(const Snapshot& snapshot, std::string_view from, const Column& column,
                  const Cell& value) {
  Json list = Json::array();
  for (const Value& link : ItemsOf(column.type, value)) {
    list.push_back(ExpandLink(snapshot, from, column, ToText(Borrow(link))));
  }
  if (list.empty()) return {};
  return Dump(column.type.type == Type::kList ? list : list.front());
}

}  // namespace datanotes
