#include "journal/views/translate.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "journal/views/clauses.h"
#include "journal/views/relation.h"
#include "journal/views/values.h"

namespace datanotes {
namespace {

constexpr int kMaxViewDepth = 8;
constexpr std::string_view kSourceField = "_source";

using Branch = ViewQuery::Part;

std::vector<std::string> NamesOf(const std::optional<ViewQuery::Texts>& texts) {
  std::vector<std::string> names;
  for (const ViewQuery::Text& name : texts.value_or(ViewQuery::Texts())) names.push_back(name.text);
  return names;
}

std::string Paging(const ViewQuery& query) {
  if (!query.limit && !query.offset) return "";
  return fmt::format(" LIMIT {} OFFSET {}", query.limit.value_or(-1), query.offset.value_or(0));
}

bool IsNumberType(const ValueType& type) {
  return type.type == Type::kInteger || type.type == Type::kNumber;
}

// The SQL for what `branch` has of a field of its union.
std::string AlignedSql(const Relation& branch, const ViewField& field) {
  const ViewField* own = FindField(branch.fields, field.column.name);
  if (own == nullptr) return "NULL";
  if (own->column.type == field.column.type) return own->sql;
  return fmt::format("CAST({} AS {})", own->sql, IsNumberType(field.column.type) ? "REAL" : "TEXT");
}

// The fields of all of `branches`, by name. Where their types differ, it is number or else string.
std::vector<ViewField> StackedFields(const std::vector<Relation>& branches) {
  std::vector<ViewField> fields;
  for (const Relation& branch : branches) {
    for (const ViewField& field : branch.fields) {
      const ViewField* known = FindField(fields, field.column.name);
      if (known == nullptr) {
        fields.push_back(field);
        continue;
      }
      Column& column = fields[static_cast<size_t>(known - fields.data())].column;
      if (column.type != field.column.type) {
        const bool numbers = IsNumberType(column.type) && IsNumberType(field.column.type);
        column = {.name = column.name, .type = {.type = numbers ? Type::kNumber : Type::kString}};
      }
      if (column.ref != field.column.ref) column.ref = nullptr;
    }
  }
  return fields;
}

// Translates one view's query, and through it those of the views that it reads.
class ViewTranslator {
 public:
  ViewTranslator(ViewBuilder& builder, const StoredView& view, int depth)
      : builder_(builder), view_(view), depth_(depth), query_(view.query) {}

  Relation Translate() {
    if (!query_.fault.empty()) throw Error(Code::kInvalid, query_.fault);
    const std::vector<Branch> branches = Branches();
    const bool stacked = !branches.empty();
    Relation rows = stacked ? Stack(branches) : Source(query_.whole.table);
    if (!stacked) builder_.Restrict(rows, query_.whole.where);
    std::optional<ViewJoin> join;
    if (query_.join) join = AddJoin(builder_, view_.full_name, *query_.join, rows);

    std::vector<std::string> order = NamesOf(query_.order_by);
    if (query_.grouped) {
      rows = GroupRows(builder_, query_, std::move(rows), join);
      // The groups' own order comes last, to settle ties.
      for (size_t i = 0; i < query_.group_by.size(); ++i)
        order.push_back(rows.fields[i].column.name);
    } else if (stacked && order.empty()) {
      order = {"path"};
    }
    const std::string tail = builder_.OrderBy(rows, order) + Paging(query_);
    if (!query_.grouped && !stacked) Project(rows, NamesOf(query_.whole.columns));
    if (!query_.grouped && join) rows.fields.push_back(join->field);
    RequireDistinctNames(rows.fields);
    return builder_.Seal(rows, tail);
  }

 private:
  static void RequireDistinctNames(const std::vector<ViewField>& fields) {
    if (fields.empty()) Fail(Code::kInvalid, "it has no columns; name some");
    for (const ViewField& field : fields) {
      if (FindField(fields, field.column.name) != &field) {
        Fail(Code::kInvalid, "it has two columns named '{}'; remove or rename one",
             field.column.name);
      }
    }
  }

  Relation Source(const std::string& name) {
    const Schema& schema = builder_.schema();
    if (const Table* table = schema.FindTableFrom(view_.full_name, name)) {
      return builder_.Scan(*table);
    }
    const StoredView* inner = schema.FindViewFrom(view_.full_name, name);
    if (inner == nullptr) return builder_.Scan(schema.GetTable(name));
    if (depth_ == kMaxViewDepth) {
      Fail(Code::kInvalid,
           "views are nested deeper than {} levels at '{}', or form a cycle; have one read a table",
           kMaxViewDepth, inner->sql_name);
    }
    return ViewTranslator(builder_, *inner, depth_ + 1).Translate();
  }

  // Narrows the fields to `columns`, if there are any, and expands links.
  void Project(Relation& rows, const std::vector<std::string>& columns) {
    std::vector<ViewField> fields;
    for (const std::string& name : columns) {
      if (name != kSourceField) fields.push_back(builder_.Field(rows, name));
    }
    if (columns.empty()) fields = rows.fields;
    for (const std::string& name : NamesOf(query_.expand)) {
      const ViewField links = builder_.Field(rows, name);
      if (links.column.type.element() != Type::kLink) continue;
      builder_.reach().notes = true;
      const auto expand = [column = links.column](const ViewInput& input, auto arguments) {
        return ExpandLinks(input.snapshot, ToText(arguments[0]), column, arguments[1]);
      };
      for (ViewField& field : fields) {
        if (field.column.name != links.column.name) continue;
        field = {{.name = links.column.name, .type = {.type = Type::kJson}},
                 builder_.Call(expand, {"row_path", links.sql})};
      }
    }
    rows.fields = std::move(fields);
  }

  // Those of a union or a base, each with its columns. Any other query has none.
  std::vector<Branch> Branches() const {
    if (const auto base = query_.whole.Base()) return BaseBranches(*base);
    std::vector<Branch> branches = query_.branches;
    for (Branch& branch : branches) {
      if (!branch.columns) branch.columns = query_.whole.columns;
    }
    return branches;
  }

  std::vector<Branch> BaseBranches(const std::string& base) const {
    const Schema& schema = builder_.schema();
    const auto found = schema.bases.find(base);
    if (found == schema.bases.end()) Fail(Code::kInvalid, "there is no base '{}'", base);
    ViewQuery::Texts inherited;
    for (const std::string& name : found->second) inherited.push_back({name});
    const ViewQuery::Texts columns = query_.whole.columns.value_or(inherited);
    std::vector<Branch> branches;
    for (const Table& table : schema.tables) {
      if (std::find(table.bases.begin(), table.bases.end(), base) != table.bases.end()) {
        branches.push_back({.table = table.full_name, .columns = columns});
      }
    }
    if (branches.empty()) Fail(Code::kInvalid, "no table inherits from the base '{}' yet", base);
    return branches;
  }

  Relation ReadBranch(const Branch& branch) {
    Relation rows = Source(branch.table);
    builder_.Restrict(rows, branch.where);
    builder_.Restrict(rows, query_.whole.where);
    Project(rows, NamesOf(branch.columns));
    std::erase_if(rows.fields,
                  [](const ViewField& field) { return field.column.name == kSourceField; });
    const std::vector<std::string> wanted = NamesOf(query_.whole.columns);
    rows.fields.push_back(
        {.column = {.name = std::string(kSourceField)},
         .sql = builder_.Call([name = branch.table](const ViewInput&, auto) { return name; }, {}),
         .hidden = std::find(wanted.begin(), wanted.end(), kSourceField) == wanted.end()});
    return rows;
  }

  Relation Stack(const std::vector<Branch>& branches) {
    std::vector<Relation> relations;
    relations.reserve(branches.size());
    for (const Branch& branch : branches) relations.push_back(ReadBranch(branch));
    const std::vector<ViewField> fields = StackedFields(relations);
    std::vector<std::string> selects;
    for (Relation& relation : relations) {
      std::vector<ViewField> aligned;
      aligned.reserve(fields.size());
      for (const ViewField& field : fields) aligned.push_back({.sql = AlignedSql(relation, field)});
      relation.fields = std::move(aligned);
      selects.push_back(ViewBuilder::Select(relation));
    }
    Relation rows =
        builder_.Step(fmt::format("{}", fmt::join(selects, " UNION ALL ")), fields, nullptr);
    if (FindField(fields, "path") == nullptr) {
      rows.fields.push_back({.column = {.name = "path"}, .sql = "row_path", .hidden = true});
    }
    return rows;
  }

  ViewBuilder& builder_;
  const StoredView& view_;
  int depth_;
  const ViewQuery& query_;
};

// As on its table, the row's UUID and path can be selected by name.
void AddHiddenFields(ViewBuilder& builder, Relation& rows) {
  if (rows.table == nullptr) return;
  std::vector<std::string> names{"path"};
  if (rows.table->id_column) names.push_back(rows.table->columns[*rows.table->id_column].name);
  for (const std::string& name : names) {
    if (FindField(rows.fields, name) != nullptr) continue;
    rows.fields.push_back(builder.Field(rows, name));
    rows.fields.back().hidden = true;
  }
}

}  // namespace

ViewProgram TranslateView(const Schema& schema, const StoredView& view) {
  try {
    ViewBuilder builder(schema);
    Relation rows = ViewTranslator(builder, view, 1).Translate();
    AddHiddenFields(builder, rows);
    return builder.Finish(rows);
  } catch (const Error& error) {
    RefuseView(schema, view, error);
  }
}

void RefuseView(const Schema& schema, const StoredView& view, const Error& why) {
  Fail(why.code(), "the view '{}' in {} cannot be served: {}", view.sql_name, schema.path,
       why.what());
}

}  // namespace datanotes
