#include "vtab/function/type_check.h"

#include <algorithm>
#include <charconv>
#include <string_view>

#include "base/text.h"
#include "journal/history/table_history.h"
#include "journal/sqlite/sql.h"
#include "vtab/host/collations.h"

namespace datanotes {
namespace {

bool SpellsNumber(std::string_view text) {
  text = Trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  return !text.empty() && text < ":" &&
         std::from_chars(text.data(), text.data() + text.size(), number).ptr ==
             text.data() + text.size();
}

// Of our collations, only these make different texts equal.
bool ComparesInstants(std::string_view type) {
  return type.find(" COLLATE datanotes_instant") != std::string_view::npos;
}

std::string_view CollateClause(std::string_view type) {
  return type.substr(std::min(type.find(" COLLATE "), type.size()));
}

// The uses of `value` whose outcome may differ between the two types.
ColumnUses DifferingUses(std::string_view own, std::string_view declared, const Value& value) {
  const bool declared_text = declared.starts_with("TEXT");
  if (!own.starts_with("TEXT")) return declared_text ? kEveryUse : ColumnUses();
  const std::string text = ToText(Borrow(value));
  if (!declared_text && SpellsNumber(text)) return kEveryUse;
  // A numeric column makes a number of '2025', and a number is below every text.
  ColumnUses differing{.ranged = !declared_text && text < ":"};
  if (CollateClause(own) != CollateClause(declared)) {
    differing.ranged = differing.sorted = true;
    differing.equated = ComparesInstants(own) || ComparesInstants(declared);
  }
  return differing;
}

bool Overlap(const ColumnUses& a, const ColumnUses& b) {
  return (a.equated && b.equated) || (a.ranged && b.ranged) || (a.sorted && b.sorted) ||
         (a.stored && b.stored);
}

}  // namespace

TypeCheck::OwnType TypeCheck::FindOwnType(const std::string& name) const {
  Session& session = *function_.session;
  const Snapshot snapshot = session.database().Read();
  const PastRowReader reader(snapshot, snapshot.catalog().Identify(ToText(Borrow(table_))));
  if (const auto index = reader.table().FindColumn(name)) {
    const Column& column = reader.table().columns[*index];
    const std::string type = DeclareType(session, column, false);
    return {type, fmt::format("CAST(_row ->> {} AS {}){}", QuoteText("$." + Dump(column.name)),
                              AffinityOf(column.type.type), CollateClause(type))};
  }
  const auto bare = [](const std::string& text) {
    return text.substr(std::min(text.find_first_not_of('_'), text.size()));
  };
  const auto ours = std::ranges::find(function_.function.columns, bare(name),
                                      [&](const FunctionColumn& each) { return bare(each.name); });
  Ensure(ours != function_.function.columns.end());
  return {TypeOf(session, *ours), "_" + name};
}

void TypeCheck::Require(const Value& table, size_t column, const Value& value) {
  if (IsNull(value)) return;
  if (table != table_) {
    table_ = table;
    own_.clear();
  }
  const std::string& name = function_.named[column];
  auto own = own_.find(column);
  if (own == own_.end()) own = own_.emplace(column, FindOwnType(name)).first;
  const std::string& declared = function_.types[column];
  if (own->second.type == declared) return;
  const ColumnUses differing = DifferingUses(own->second.type, declared, value);
  if (!Overlap(differing, kEveryUse)) return;
  auto uses = uses_.find(column);
  if (uses == uses_.end()) {
    const ColumnUses found =
        FindColumnUses(function_.session->connection(), function_.function.declaration.name, name);
    uses = uses_.emplace(column, found).first;
  }
  if (Overlap(differing, uses->second)) {
    Fail(Code::kInvalid,
         "the name '{}' has another type elsewhere, so this statement would not treat it as {} "
         "does. In its place, write {}",
         name, ToText(Borrow(table)), own->second.form);
  }
}

}  // namespace datanotes
