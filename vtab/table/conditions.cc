#include "vtab/table/conditions.h"

#include <algorithm>

#include "base/text.h"
#include "journal/snapshot/keys.h"
#include "journal/sqlite/tokens.h"
#include "journal/sqlite/values.h"
#include "vtab/time_guard/in_list.h"

namespace datanotes {
namespace {

ColumnTest::Test TestOf(int op) {
  switch (op) {
    case SQLITE_INDEX_CONSTRAINT_LT:
      return ColumnTest::Test::kBelow;
    case SQLITE_INDEX_CONSTRAINT_LE:
      return ColumnTest::Test::kAtMost;
    case SQLITE_INDEX_CONSTRAINT_GE:
      return ColumnTest::Test::kAtLeast;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_ISNOTNULL:
      return ColumnTest::Test::kAbove;
    case SQLITE_INDEX_CONSTRAINT_LIKE:
      return ColumnTest::Test::kText;
    default:
      return ColumnTest::Test::kOneOf;
  }
}

// The longest part of a LIKE pattern that has no wildcard.
std::string_view LongestLiteral(std::string_view pattern) {
  std::string_view longest;
  while (!pattern.empty()) {
    const std::string_view part = pattern.substr(0, pattern.find_first_of("%_"));
    if (part.size() > longest.size()) longest = part;
    pattern.remove_prefix(std::min(part.size() + 1, pattern.size()));
  }
  return longest;
}

// Not strcasestr, which follows the host's locale: in Turkish, I is not the capital of i.
bool ContainsInAnyCase(std::string_view text, std::string_view lower) {
  const auto same = [](char c, char wanted) {
    return c == wanted || (c >= 'A' && c <= 'Z' && c - 'A' + 'a' == wanted);
  };
  return std::search(text.begin(), text.end(), lower.begin(), lower.end(), same) != text.end();
}

bool FillLike(ColumnTest& condition, sqlite3_value* operand) {
  if (sqlite3_value_type(operand) != SQLITE_TEXT) return false;
  const std::string_view pattern = std::get<std::string_view>(CellOf(operand));
  std::string literal = LowerSqlName(LongestLiteral(pattern.substr(0, pattern.find('\0'))));
  // Beyond ASCII, the host's LIKE may fold case in its own way.
  if (literal.empty() || !IsAscii(literal)) return false;
  condition.accepts = [literal = std::move(literal)](std::string_view text) {
    return ContainsInAnyCase(text, literal) || !IsAscii(text);
  };
  return true;
}

}  // namespace

bool Conditions::AddOperand(ColumnTest& condition, const Field& field, sqlite3_value* operand,
                            bool keep) {
  const int type = sqlite3_value_type(operand);
  if (type == SQLITE_NULL) return true;
  // How a number compares with a text column depends on an affinity that we are not told.
  if (type == SQLITE_BLOB || (type != SQLITE_TEXT && !IsNumeric(field.type))) return false;
  Cell cell = IsNumeric(field.type) ? NumericCellOf(operand) : CellOf(operand);
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    // Text from a numeric column turns a "12" of ours into a number, which is below any text.
    const bool upper_bound =
        condition.test == ColumnTest::Test::kBelow || condition.test == ColumnTest::Test::kAtMost;
    const bool may_spell_number = field.type != Type::kDate && field.type != Type::kDatetime;
    if (upper_bound && may_spell_number && (*text < ":" || condition.rank != nullptr)) return false;
    if (keep) cell = std::string_view(texts_.emplace_back(*text));
  }
  condition.operands.push_back(cell);
  return true;
}

bool Conditions::Fill(ColumnTest& condition, const Field& field, const ScanPlan::Term& term,
                      sqlite3_value* operand, bool keep) {
  condition.test = TestOf(term.op);
  condition.operands.clear();
  condition.rank = field.collation.rank ? &field.collation.rank : nullptr;
  if (term.op == SQLITE_INDEX_CONSTRAINT_LIKE) return FillLike(condition, operand);
  if (term.op == SQLITE_INDEX_CONSTRAINT_ISNULL || term.op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL ||
      (term.op == SQLITE_INDEX_CONSTRAINT_IS && sqlite3_value_type(operand) == SQLITE_NULL)) {
    condition.operands.emplace_back();
    return true;
  }
  bool usable = true;
  if (term.in) {
    ForEachItem(operand, [&](sqlite3_value* item) {
      usable = usable && AddOperand(condition, field, item, true);
    });
  } else {
    usable = AddOperand(condition, field, operand, keep);
  }
  if (usable && condition.operands.empty()) impossible_ = true;
  return usable;
}

void Conditions::Set(const NoteTable& table, const Binding& binding, const ScanPlan& plan,
                     sqlite3_value** operands, bool keep) {
  static const Field rowid{.type = Type::kInteger, .keyed = true};
  conditions_.resize(plan.terms.size());
  count_ = 0;
  keyed_ = SIZE_MAX;
  bool key_is_unique = false;
  impossible_ = false;
  if (!texts_.empty()) texts_.clear();
  for (size_t i = 0; i < plan.terms.size(); ++i) {
    const ScanPlan::Term& term = plan.terms[i];
    if (term.ignored) continue;
    const auto index = static_cast<size_t>(term.field);
    const Field& field = term.field < 0 ? rowid : table.fields[index];
    ColumnTest& condition = conditions_[count_];
    if (term.field < 0) {
      condition.column = TableRows::kRowidColumn;
    } else if (field.role == Field::Role::kPath) {
      condition.column = TableRows::kPathColumn;
    } else if (field.is_cell) {
      condition.column = table.ColumnOf(binding, index);
      if (!binding.unchanged[index]) continue;
    } else {
      continue;
    }
    if (!Fill(condition, field, term, operands[i], keep)) continue;
    if (term.field < 0 && (condition.operands.empty() || IsNull(condition.operands.front()))) {
      impossible_ = true;
    }
    // A title need not be unique, but the snapshot files it as if it were.
    const bool filed = field.keyed || (field.is_cell && field.type == Type::kString &&
                                       IsKeyed(binding.table->ColumnOfCell(condition.column)));
    const bool by_key = condition.test == ColumnTest::Test::kOneOf && filed &&
                        condition.rank == nullptr && !condition.operands.empty() &&
                        !IsNull(condition.operands.front());
    // Only a lookup can serve the rowid, so that one is always the key. Next best is a unique one.
    if (by_key && (keyed_ == SIZE_MAX || term.field < 0 || (field.keyed && !key_is_unique))) {
      keyed_ = count_;
      key_is_unique = field.keyed;
    }
    ++count_;
  }
}

}  // namespace datanotes
