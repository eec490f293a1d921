#include "vtab/table/layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "journal/sqlite/sql.h"
#include "vtab/scan/terms.h"
#include "vtab/time_guard/running_sql.h"

namespace datanotes {
namespace {

using Role = Field::Role;

// SQLite tells a plan exactly which of the first 63 columns it uses.
constexpr size_t kTrackedColumns = 63;

struct Declared {
  Field field;
  std::string type;
};

Declared DeclareCell(Session& session, const Column& column, Role role, bool hidden) {
  const bool keyed = column.unique || role == Role::kId;
  return {{{column.type.type, CollationOf(column)}, role, column.name, /*is_cell=*/true, keyed},
          DeclareShownType(session, column, hidden)};
}

std::vector<Declared> DeclareOurs(Session& session, const Table& table, bool published) {
  // Any other hidden column would take the argument of `film(3)` from a guest without `version`.
  const bool hides = !session.is_guest();
  const bool hides_keys = hides && !published;
  const auto ours = [&](Role role, const char* name, const char* type, bool hidden) {
    return Declared{{{}, role, table.OurName(name), /*is_cell=*/false, role == Role::kPath},
                    fmt::format("{}{}", type, hidden ? " HIDDEN" : "")};
  };
  Declared id = ours(Role::kId, "id", "TEXT", hides_keys);
  id.field.is_cell = id.field.keyed = true;
  if (table.id_column) {
    Declared uuid = DeclareCell(session, table.columns[*table.id_column], Role::kId, hides_keys);
    // Beside an `id` of the user's own, the UUID is `_id`, whatever its key in the note.
    if (table.FindColumn("id").value_or(*table.id_column) != table.id_column) {
      uuid.field.name = id.field.name;
    }
    id = std::move(uuid);
  }
  return {ours(Role::kVersion, "version", "INTEGER", true),
          ours(Role::kTimestamp, "timestamp", "TEXT", true),
          std::move(id),
          ours(Role::kPath, "path", "TEXT", hides_keys),
          ours(Role::kBody, "body", "TEXT", hides),
          ours(Role::kProperties, "properties", "TEXT", hides)};
}

// Whether SQLite can start the statement again unnoticed as this table opens, which it does before
// any row if the outermost SELECT is no compound and reads it. A subquery may open it much later.
bool OpensBeforeAnyRow(const NoteTable& table) {
  try {
    const std::vector<BusyStatement> busy = BusyStatements(table.session->connection());
    if (busy.size() != 1) return false;
    const Tokens tokens = busy[0].tokens;
    const auto names_it = [&](const Token& token) {
      return token.IsName() && token.text == LowerSqlName(table.sql_name);
    };
    if (!At(tokens, 0).Is("select") || HasWord(From(tokens, 1), {"select", "values"})) return false;
    const size_t from = IndexOf(tokens, {"from"});
    return HasKeyword(From(tokens, 1), {"select", "values"})
               ? names_it(At(tokens, from + 1)) && !At(tokens, from - 1).Is("distinct")
               : std::ranges::any_of(From(tokens, from), names_it);
  } catch (const UnclearSql&) {
    return false;
  }
}

Share ShareOf(Role role) {
  switch (role) {
    case Role::kCell:
    case Role::kId:
    case Role::kPath:
      return Share::kRows;
    case Role::kVersion:
    case Role::kTimestamp:
      return Share::kHistory;
    case Role::kBody:
      return Share::kBodies;
    case Role::kProperties:
      return Share::kNotes;
  }
  return Share::kOwner;
}

}  // namespace

void DeclareFields(NoteTable& into, const Table& table) {
  Session& session = *into.session;
  std::vector<Declared> declared;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (i != table.id_column) {
      declared.push_back(DeclareCell(session, table.columns[i], Role::kCell, false));
    }
  }
  std::vector<Declared> ours = DeclareOurs(session, table, into.published());
  into.time_columns.version = ours[0].field.name;
  into.time_columns.timestamp = ours[1].field.name;
  std::erase_if(ours,
                [&](const Declared& one) { return !into.grant.Has(ShareOf(one.field.role)); });
  const size_t place = declared.size() + ours.size() <= kTrackedColumns ? declared.size() : 0;
  declared.insert(declared.begin() + static_cast<ptrdiff_t>(place), ours.begin(), ours.end());
  into.utf8 = IsUtf8(session.connection());
  if (into.grant.Has(Share::kHistory)) {
    into.version_field = static_cast<int>(place);
    into.timestamp_field = into.version_field + 1;
  }

  std::vector<std::string> columns;
  for (Declared& column : declared) {
    columns.push_back(QuoteName(column.field.name) + " " + column.type);
    into.fields.push_back(std::move(column.field));
  }
  // For any other key SQLite would imagine an index. It would drop a DISTINCT on the strength of
  // that, and integrity_check would report its pages as damage.
  if (table.number_column) {
    columns.push_back(
        fmt::format("PRIMARY KEY({})", QuoteName(table.columns[*table.number_column].name)));
  }
  DeclareColumns(session.connection(), columns);
  into.layout = LayoutDigest(table);
}

uint64_t LayoutDigest(const Table& table) {
  std::string layout = table.full_name;
  for (const Column& column : table.columns) {
    layout +=
        fmt::format("\n{} {} {} {} {}", column.name, TypeName(column.type.type), column.unique,
                    column.identity == Identity::kUuid, CollationOf(column).name);
  }
  if (table.number_column) layout += fmt::format("\n{}", *table.number_column);
  return Digest(layout);
}

std::shared_ptr<const Binding> NoteTable::BindToRead(const Snapshot& snapshot) {
  auto binding = Bind(snapshot);
  if (binding->layout != layout && OpensBeforeAnyRow(*this))
    session->transaction().RestartIfTablesChanged();
  return binding;
}

std::shared_ptr<const Binding> NoteTable::Bind(const Snapshot& snapshot) {
  if (binding_ && binding_->catalog == snapshot.shared_catalog()) return binding_;
  const Table* table = snapshot.schema().FindTable(full_name);
  if (table == nullptr || !IsOfOpenVault()) {
    Fail(Code::kInvalid, "the open vault has no table {}; call datanotes_open() to see its tables",
         full_name);
  }
  if (!table->unreadable.empty()) Fail(Code::kInvalid, "{}", table->unreadable);
  Binding binding{snapshot.shared_catalog(), table, snapshot.catalog().IdOf(*table),
                  LayoutDigest(*table),      {},    {}};
  for (const Field& field : fields) {
    auto column = field.is_cell ? table->FindColumn(field.name) : std::nullopt;
    if (field.role == Role::kId && !column) column = table->id_cell();
    if (column && (AffinityOf(table->ColumnOfCell(*column).type.type) !=
                       std::string_view(AffinityOf(field.type)) ||
                   CollationOf(table->ColumnOfCell(*column)).name != field.collation.name)) {
      column.reset();
    }
    binding.columns.push_back(column.value_or(Binding::kNoColumn));
    binding.unchanged.push_back(column && table->ColumnOfCell(*column).type.type == field.type &&
                                CollationOf(table->ColumnOfCell(*column)).name ==
                                    field.collation.name);
  }
  return binding_ = std::make_shared<const Binding>(std::move(binding));
}

size_t NoteTable::ColumnOf(const Binding& binding, size_t field) const {
  if (binding.columns[field] == Binding::kNoColumn) {
    Fail(Code::kInvalid,
         "the schema has changed: {} no longer has the column '{}' as this statement knows it; run "
         "the statement again",
         full_name, fields[field].name);
  }
  return binding.columns[field];
}

}  // namespace datanotes
