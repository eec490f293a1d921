#include "journal/operations/tables/metastore_checks.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "journal/rules/rulebook.h"

namespace datanotes {
namespace {

// SQLite's default limit of 2000, less our hidden columns.
constexpr size_t kMostColumns = 1990;

// Why each rule of `table` that cannot be applied cannot, by the name of its CHECK or column.
std::map<std::string, std::string> MalformedRules(const Catalog& catalog, const Table& table) {
  std::map<std::string, std::string> faults;
  const auto add = [&](const FilterRule& rule) {
    const std::string& message = rule.problem.message;
    if (!rule.filter) faults[rule.problem.name] = message.substr(0, message.rfind("; mend it"));
  };
  const TableRules& rules = catalog.Derived<Rulebook>().Of(table);
  for (const FilterRule& check : rules.checks) add(check);
  for (const ColumnRules& column : rules.columns) {
    if (column.ref_where) add(*column.ref_where);
    if (column.ref_by) add(*column.ref_by);
  }
  for (const Column& column : table.columns) {
    if (column.ref == nullptr && !column.ref_where.is_null()) {
      faults[column.name] = fmt::format("column '{}' needs a 'ref' for its ref_where", column.name);
    }
  }
  return faults;
}

void RequireNoNewMalformedRule(const Catalog& before, const Table* old, const Catalog& after,
                               const Table& table) {
  std::map<std::string, std::string> faults = MalformedRules(after, table);
  if (old != nullptr && !faults.empty()) {
    const auto known = MalformedRules(before, *old);
    if (faults.size() <= known.size()) return;
    std::erase_if(faults, [&](const auto& fault) { return known.contains(fault.first); });
  }
  if (!faults.empty()) Fail(Code::kInvalid, "in {}, {}", table.full_name, faults.begin()->second);
}

void RequireNoNewMalformedSql(const Catalog& before, const Table* old, const Catalog& after,
                              const Table& table) {
  if (old != nullptr && old->definition_digest == table.definition_digest) return;
  for (const auto& check : after.Derived<Rulebook>().Of(table).sql_checks) {
    const std::string fault = check->Fault();
    const auto was_so = [&](const auto& earlier) {
      return earlier->constraint().check == check->constraint().check && !earlier->Fault().empty();
    };
    if (fault.empty() ||
        (old != nullptr &&
         std::ranges::any_of(before.Derived<Rulebook>().Of(*old).sql_checks, was_so))) {
      continue;
    }
    Fail(Code::kInvalid, "the CHECK {} of {} cannot be used: {}", check->constraint().name,
         table.full_name, fault);
  }
}

void RequireSameTargets(const Catalog& before, const Table& old, const Catalog& after,
                        const Table& table) {
  for (const Column& column : table.columns) {
    const std::optional<size_t> index = old.FindColumn(column.name);
    if (!index || old.columns[*index].definition != column.definition) continue;
    for (const auto target : {&Column::ref, &Column::vocabulary}) {
      const Table* was = old.columns[*index].*target;
      const Table* is = column.*target;
      if (was == nullptr || is == nullptr || before.IdOf(*was) == after.IdOf(*is)) continue;
      Fail(Code::kConstraint,
           "column '{}' of {} names {} by a short name, which would come to mean {}; give it the "
           "full name with alter_column first",
           column.name, old.full_name, was->full_name, is->full_name);
    }
  }
}

// The short names that would mean another table, or none while theirs lives on.
std::unordered_set<std::string> ShiftingNames(const Catalog& before, const Catalog& after) {
  std::unordered_set<std::string> names;
  for (const auto& [name, was] : before.schema().table_by_name) {
    if (was != nullptr && after.schema().FindTable(name) != after.Find(before.IdOf(*was))) {
      names.insert(name);
    }
  }
  return names;
}

void RequireSameClaims(const Snapshot& before, const Snapshot& after) {
  const std::unordered_set<std::string> shifting = ShiftingNames(before.catalog(), after.catalog());
  if (shifting.empty()) return;
  before.ForEach([&](const NoteRef& note) {
    if (note.claim().empty() || !shifting.contains(Fold(note.claim()))) return;
    const std::string& full_name = before.schema().GetTable(note.claim()).full_name;
    Fail(Code::kConstraint,
         "'{}' says 'table: {}', which would no longer mean {}; write that full name in such notes "
         "first, with an UPDATE of list_notes",
         note.path(), note.claim(), full_name);
  });
}

}  // namespace

void RequireNoNewFault(const Snapshot& before, const Snapshot& after) {
  for (const Table& table : after.schema().tables) {
    const Table* old = before.catalog().Find(after.catalog().IdOf(table));
    if (!table.unwritable.empty() && (old == nullptr || old->unwritable.empty())) {
      Fail(Code::kInvalid, "in {}, {}", table.full_name, WithoutPlace(table.unwritable));
    }
    if (table.columns.size() > std::max(kMostColumns, old != nullptr ? old->columns.size() : 0)) {
      Fail(Code::kTooBig, "a table may have at most {} columns; keep the rest in a json column",
           kMostColumns);
    }
    RequireNoNewMalformedRule(before.catalog(), old, after.catalog(), table);
    RequireNoNewMalformedSql(before.catalog(), old, after.catalog(), table);
    if (old != nullptr) RequireSameTargets(before.catalog(), *old, after.catalog(), table);
  }
  RequireSameClaims(before, after);
}

std::string_view WithoutPlace(std::string_view message) {
  const size_t reason = message.find(": ", message.find("metastore.yaml:"));
  return reason == std::string_view::npos ? message : message.substr(reason + 2);
}

}  // namespace datanotes
