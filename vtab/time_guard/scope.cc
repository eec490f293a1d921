#include "vtab/time_guard/scope.h"

namespace datanotes {
namespace {

// Adds the scans of each column that `name` may mean, and says whether one surely does. SQLite
// calls a repeated column "name:1", and one without a name by the text of its expression.
bool Gather(const FlowColumns& columns, std::string_view name, Scans& scans) {
  const std::string_view stem = name.substr(0, name.find(':'));
  bool found = false;
  for (const FlowColumn& column : columns) {
    const bool exact = column.named && column.name == name;
    if (exact || column.name == stem ||
        (!column.named && column.name.find(stem) != std::string::npos)) {
      scans.insert(column.scans.begin(), column.scans.end());
    }
    found = found || exact;
  }
  return found;
}

}  // namespace

ColumnName ReadColumnReference(Tokens tokens) {
  if (!At(tokens, 0).IsName()) return {};
  ColumnName name{.column = tokens[0].text, .length = 1};
  while (At(tokens, name.length).Is(".") && At(tokens, name.length + 1).IsName()) {
    name = {
        .table = name.column, .column = tokens[name.length + 1].text, .length = name.length + 2};
  }
  const bool literal = tokens[0].kind == Token::Kind::kString || tokens[0].Is("null");
  return name.length == 1 && literal ? ColumnName() : name;
}

Scans Scope::Resolve(const ColumnName& name) {
  Scans scans;
  for (Scope* scope = this; scope != nullptr; scope = scope->outer) {
    bool found = false;
    for (FromItem& item : scope->items) {
      if (!name.table.empty() && name.table != item.name) continue;
      if (Gather(item.columns, name.column, scans)) {
        found = true;
        ++item.uses;
      }
    }
    if (!found && name.table.empty() && Gather(scope->aliases, name.column, scans)) {
      found = true;
      for (FromItem& item : scope->items) ++item.uses;
    }
    if (found) break;
  }
  return scans;
}

FromItem* Scope::TimeColumnOwner(Tokens tokens) {
  while (tokens.size() == 1 && tokens[0].IsGroup()) tokens = tokens[0].children;
  const ColumnName name = ReadColumnReference(tokens);
  if (name.length == 0 || name.length != tokens.size()) return nullptr;
  for (FromItem& item : items) {
    Scans scans;
    if ((name.table.empty() || name.table == item.name) &&
        Gather(item.columns, name.column, scans)) {
      return item.scan && !scans.empty() ? &item : nullptr;
    }
  }
  return nullptr;
}

size_t Scope::Uses() const {
  size_t uses = outer != nullptr ? outer->Uses() : 0;
  for (const FromItem& item : items) uses += item.uses;
  return uses;
}

}  // namespace datanotes
