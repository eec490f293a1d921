#include "vtab/function/item_rows.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <variant>

#include "base/error.h"
#include "base/path.h"
#include "journal/items/item_cache.h"
#include "vtab/time_guard/in_list.h"
#include "vtab/time_guard/time_guard.h"

namespace datanotes {

void ItemRows::Adopt(const char* plan) {
  sqlite3* connection = table_.session->connection();
  const ItemKind before = plan_.kind;
  plan_ = ParseItemPlan(plan);
  whole_ = whole_ && plan_.kind == before;
  const std::vector<ItemColumn>& columns = extractor().columns;
  // Beside a join's lookup, which may open a cursor for each row, they are not worth the asking.
  const bool looks_up = std::ranges::any_of(plan_.terms, [&](const Term& term) {
    return IsEquality(term.op) && columns[static_cast<size_t>(term.field)].holds != Holds::kValues;
  });
  for (Term& term : plan_.terms) {
    const bool numeric = IsNumeric(columns[static_cast<size_t>(term.field)].comparison.type);
    term.ignored = MayBeOuterTerm(term)
                       ? looks_up || MayRunOuterJoin(connection)
                       : term.in && !numeric && !ListsCompareAsDeclared(connection, plan);
  }
  order_.clear();
  for (const auto [field, descending] : plan_.order) {
    const Rank& rank = columns[static_cast<size_t>(field)].comparison.collation.rank;
    order_.push_back({extractor().ComparedColumn(static_cast<size_t>(field)), descending,
                      rank ? &rank : nullptr});
  }
  quick_columns_ = static_cast<size_t>(
      std::ranges::find(columns, Holds::kExcerpt, &ItemColumn::holds) - columns.begin());
  plan_text_ = plan;
}

void ItemRows::Filter(const char* plan, const std::vector<Value>& arguments,
                      sqlite3_value** operands) {
  rows_ = {};
  at_ = SIZE_MAX;
  if (plan != plan_text_) Adopt(plan);
  tests_.Clear();
  for (const Term& term : plan_.terms) {
    const auto field = static_cast<size_t>(term.field);
    const ItemColumn& column = extractor().columns[field];
    const bool as_text = column.comparison.untyped ? sqlite3_value_type(*operands) == SQLITE_TEXT
                                                   : !IsNumeric(column.comparison.type);
    if (!term.in && as_text) {
      RequireSoundRowValue(table_.session->connection(), plan, column.name, *operands);
    }
    tests_.Add(extractor().ComparedColumn(field), column.comparison, term, *operands++);
  }
  if (arguments != arguments_) {
    arguments_ = arguments;
    whole_ = false;
    snapshot_.reset();
  }
  if (tests_.impossible()) return;
  if (!whole_) ChooseView();
  rows_ = scanner_.Select(*view_, tests_.list(), order_);
  ahead_.Restart(rows_, whole_ ? 1U << ItemView::kRowBits : 0, quick_columns_);
  sought_column_ = SIZE_MAX;
  if (rows_.empty()) return;
  if (const auto sought = std::ranges::find_if(tests_.list(), &ColumnTest::is_for_one_text);
      sought != tests_.list().end()) {
    sought_column_ = sought->column;
    sought_text_ = std::get<std::string_view>(sought->operands.front());
  }
}

const ColumnTest* ItemRows::LookupOf(Holds holds) const {
  const std::vector<ItemColumn>& columns = extractor().columns;
  for (const ColumnTest& test : tests_.list()) {
    if (test.column < columns.size() && columns[test.column].holds == holds &&
        test.test == ColumnTest::Test::kOneOf && test.rank == nullptr &&
        !IsNull(test.operands.front())) {
      return &test;
    }
  }
  return nullptr;
}

std::vector<NoteRef> ItemRows::FilesOf(const ColumnTest& lookup) const {
  std::vector<NoteRef> files;
  for (const Cell& operand : lookup.operands) {
    const auto path = std::get<std::string_view>(operand);
    if (extractor().columns[lookup.column].holds == Holds::kTargetPath) {
      for (NoteRef& file : snapshot_->LinkingTo(NoteNameOf(path))) files.push_back(std::move(file));
    } else if (auto file = snapshot_->AtExactPath(path); file && extractor().Covers(*file)) {
      files.push_back(*std::move(file));
    }
  }
  std::ranges::sort(files, {}, &NoteRef::id);
  const auto same = [](const NoteRef& a, const NoteRef& b) { return a.id() == b.id(); };
  files.erase(std::unique(files.begin(), files.end(), same), files.end());
  return files;
}

// A few lookups read their own files, and so do not wait for the first reading of all. In the past
// they always do, since another file's text may not have been kept.
void ItemRows::ChooseView() {
  Session& session = *table_.session;
  const bool past = !arguments_.empty();
  const ColumnTest* by_path = LookupOf(Holds::kOwnPath);
  if (past || !snapshot_) {
    snapshot_ = table_.function.items->vault(
        session, Arguments(table_.function.declaration, arguments_),
        by_path != nullptr ? by_path->operands : std::span<const Cell>());
    text_of_.reset();
  }
  Engine& engine = session.database().engine();
  const bool alone = past && by_path != nullptr;
  const ColumnTest* lookup = by_path != nullptr ? by_path : LookupOf(Holds::kTargetPath);
  if (alone || (lookup != nullptr && !engine.items().Latest(plan_.kind))) {
    std::vector<NoteRef> files = FilesOf(*lookup);
    if (alone || engine.items().ReadsAlone(plan_.kind, *snapshot_, files.size())) {
      view_ = std::make_shared<const ItemView>(
          extractor(), ItemBlock::Extract(extractor(), *snapshot_, std::move(files)));
      return;
    }
  }
  using Time = ItemCache::Time;
  const Draft* draft = session.database().draft();
  const Time present =
      draft != nullptr && draft->now != draft->start ? Time::kDraft : Time::kPresent;
  view_ = engine.items().View(plan_.kind, *snapshot_, past ? Time::kPast : present, engine.home());
  session.database().KeepAlive(view_->layers().front().block);
  whole_ = true;
}

Value ItemRows::Get(size_t column) {
  Ensure(column < extractor().columns.size());
  const Cell cell = view_->cell(rows_[at_], column);
  if (extractor().columns[column].holds != Holds::kExcerpt) return Own(cell);
  if (const NoteId note = NoteOfItem(*rowid()); text_of_ != note) {
    text_ = snapshot_->Text(snapshot_->Find(note).value());
    text_of_ = note;
  }
  return std::string(ExcerptOf(text_, cell));
}

}  // namespace datanotes
