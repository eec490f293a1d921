// TimeFlow: conditions and other expressions.

#include <algorithm>

#include "vtab/time_guard/time_flow.h"

namespace datanotes {
namespace {

// The first operator that binds no tighter than a comparison.
size_t FindComparison(Tokens tokens) {
  return IndexOf(tokens, {"=",      "==",    "!=",     "<>",      "<",   "<=",   ">",
                          ">=",     "is",    "in",     "between", "not", "like", "glob",
                          "regexp", "match", "isnull", "notnull", "and", "or"});
}

bool IsPlainOperand(Tokens tokens) {
  return !tokens.empty() && FindComparison(tokens) == tokens.size();
}

// The runs between separators, but for the AND of a BETWEEN.
std::vector<Tokens> SplitTerms(Tokens tokens, std::initializer_list<std::string_view> separators) {
  std::vector<Tokens> terms;
  size_t start = 0;
  int betweens = 0;
  for (size_t i = 0; i <= tokens.size(); ++i) {
    if (At(tokens, i).Is("between")) {
      ++betweens;
    } else if (betweens > 0 && At(tokens, i).Is("and")) {
      --betweens;
    } else if (i == tokens.size() || tokens[i].IsAny(separators)) {
      terms.push_back(tokens.subspan(start, i - start));
      start = i + 1;
    }
  }
  return terms;
}

// Whether it only asks if a column is NULL, which is alike in every version.
bool IsNullTest(Tokens tokens) {
  if (At(tokens, 0).Is("not")) tokens = From(tokens, 1);
  const size_t length = ReadColumnReference(tokens).length;
  const Tokens test = From(tokens, length);
  if (length == 0 || test.empty()) return false;
  if (test.size() == 1) return test[0].IsAny({"isnull", "notnull"});
  return test.back().Is("null") && std::all_of(test.begin(), test.end() - 1, [](const Token& word) {
           return word.IsAny({"is", "not"});
         });
}

// Whether SQLite offers `column <operation> operand` to a virtual table.
bool IsOffered(const Token& operation, Tokens operand) {
  if (operation.Is("between")) {
    const size_t middle = IndexOf(operand, {"and"});
    return IsPlainOperand(operand.first(middle)) && IsPlainOperand(From(operand, middle + 1));
  }
  if (!IsPlainOperand(operand)) return false;
  if (operation.Is("in")) return operand.size() == 1;
  if (operation.Is("is")) {
    while (operand.size() == 1 && operand[0].IsGroup()) operand = operand[0].children;
    return !At(operand, 0).IsAny({"null", "true", "false", "distinct"});
  }
  return operation.IsAny({"=", "==", "!=", "<>", "<", "<=", ">", ">="});
}

}  // namespace

Scans TimeFlow::ScansOf(const FlowColumns& columns) {
  Scans scans;
  for (const FlowColumn& column : columns) scans.insert(column.scans.begin(), column.scans.end());
  return scans;
}

void TimeFlow::ReadCondition(Tokens tokens, Scope& scope, const FromItem* joined) {
  if (HasWord(tokens, {"or"})) {
    Test(ReadValue(tokens, scope));
    return;
  }
  for (const Tokens term : SplitTerms(tokens, {"and"})) {
    if (term.size() == 1 && term[0].IsGroup() && !IsQuery(term[0].children)) {
      ReadCondition(term[0].children, scope, joined);
      continue;
    }
    const size_t at = FindComparison(term);
    const Token& operation = At(term, at);
    const bool is_not = operation.Is("is") && At(term, at + 1).Is("not");
    const Tokens right = From(term, at + (is_not ? 2 : 1));
    const bool commutes = !operation.IsAny({"in", "between"});
    const bool offered = IsOffered(operation, right);
    const bool pins_left = offered && ReadPin(term.first(at), right, scope, joined);
    const bool pins_right = offered && commutes && ReadPin(right, term.first(at), scope, joined);
    if (!pins_left && !pins_right) Test(ReadValue(term, scope));
  }
}

// False, having read nothing, unless `column` is a time column that this condition can reach.
bool TimeFlow::ReadPin(Tokens column, Tokens operand, Scope& scope, const FromItem* joined) {
  const FromItem* item = scope.TimeColumnOwner(column);
  if (!follows_time_ || item == nullptr || item->opaque ||
      (joined != nullptr ? item != joined : item->outer)) {
    return false;
  }
  const size_t uses = item->uses;
  const Scans needs = ReadValue(operand, scope);
  Test(needs);
  Test({item->scan.value()});
  // An operand that is read from the same row cannot choose the row.
  if (item->uses == uses) pins_.push_back({item->scan.value(), needs});
  return true;
}

Scans TimeFlow::ReadValue(Tokens tokens, Scope& scope, bool shown) {
  Scans scans;
  for (const Tokens value : SplitAt(tokens, {","})) {
    const std::vector<Tokens> terms = SplitTerms(value, {"and", "or"});
    for (const Tokens term : terms) {
      Scans found = ReadTerm(term, scope, shown);
      if (IsNullTest(term)) continue;
      if (!shown && (terms.size() > 1 || FindComparison(term) < term.size())) Test(found);
      if (HasWord(term, {"<", "<=", ">", ">=", "between"})) NoteUse(uses_.ranged, found);
      scans.merge(found);
    }
  }
  return scans;
}

Scans TimeFlow::ReadTerm(Tokens tokens, Scope& scope, bool shown) {
  Scans scans;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token.IsGroup()) {
      scans.merge(ReadGroup(tokens, i, scope, shown));
    } else if (token.kind == Token::Kind::kCase) {
      scans.merge(ReadCase(token.children, scope, shown));
    } else if (token.Is("in") && !At(tokens, i + 1).IsGroup()) {
      const TableName table = ReadTableName(From(tokens, i + 1), scope);
      scans.merge(ScansOf(ReadNamedItem(table, scope.Inner()).columns));
      i += table.length;
    } else if (token.IsAny({"as", "collate"})) {
      ++i;  // The name of a type or a collation.
    } else if (const ColumnName name = ReadColumnReference(From(tokens, i)); name.length > 0) {
      i += name.length - 1;
      const bool keyword =
          name.length == 1 && token.IsOperatorWord() && !token.IsSoftOperatorWord();
      if (!keyword && !At(tokens, i + 1).IsGroup()) scans.merge(scope.Resolve(name));
    }
  }
  return scans;
}

Scans TimeFlow::ReadGroup(Tokens tokens, size_t index, Scope& scope, bool shown) {
  const Tokens inside = tokens[index].children;
  const Token& before = At(tokens, index - 1);
  if (IsQuery(inside)) {
    const size_t uses = scope.Uses();
    const Scans scans = ScansOf(ReadQuery(inside, scope.Inner()));
    const bool correlated = scope.Uses() != uses;
    // (SELECT max(version) FROM film) is one number, whichever row it is compared with.
    const bool settled = follows_time_ && !correlated && !before.Is("in");
    return before.Is("exists") || settled ? Scans() : scans;
  }
  if (before.Is("over")) return ReadWindow(inside, scope);
  const bool filter = At(inside, 0).Is("where");
  const bool call = before.IsName() && !before.IsOperatorWord();
  Scans scans = ReadValue(From(inside, filter ? 1 : 0), scope, shown && !call);
  if (filter || before.IsAny({"nullif", "iif", "if"})) Test(scans);
  if (before.IsAny({"min", "max"}) || HasWord(inside, {"order"})) NoteUse(uses_.sorted, scans);
  if (At(inside, 0).Is("distinct")) NoteUse(uses_.equated, scans);
  // What a function gives has neither the affinity nor the collation of its arguments.
  return call && !follows_time_ && !before.Is("cast") ? Scans() : scans;
}

Scans TimeFlow::ReadWindow(Tokens tokens, Scope& scope) {
  // The BETWEEN of a frame compares nothing.
  const auto frame = std::ranges::adjacent_find(tokens, [](const Token& a, const Token& b) {
    return a.IsAny({"rows", "range", "groups"}) && b.Is("between");
  });
  Scans scans = ReadValue({tokens.begin(), frame}, scope);
  NoteUse(uses_.sorted, scans);
  return scans;
}

Scans TimeFlow::ReadCase(Tokens tokens, Scope& scope, bool shown) {
  Scans scans;
  for (bool result = false; !tokens.empty();) {
    const size_t end = IndexOf(tokens, {"when", "then", "else"});
    Scans found = ReadValue(tokens.first(end), scope, shown);
    if (!result) Test(found);
    scans.merge(found);
    result = !At(tokens, end).Is("when");
    tokens = From(tokens, end + 1);
  }
  return scans;
}

}  // namespace datanotes
