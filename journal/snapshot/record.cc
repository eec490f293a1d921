#include "journal/snapshot/record.h"

#include <algorithm>
#include <optional>

#include "base/link_files.h"
#include "base/path.h"
#include "base/text.h"
#include "journal/store/texts/texts.h"
#include "vault/note/file_name.h"
#include "vault/note/front_matter.h"
#include "vault/note/ids.h"
#include "vault/note/link_names.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

// By LinkKind. The store has them too, for the notes that cannot be read.
constexpr std::string_view kKindLetters = "wmhp";

std::string EncodeLinks(const std::vector<Link>& links) {
  std::string encoded;
  for (const Link& link : links) {
    // No file has such a name, and the NUL would end the field.
    if ((link.property + link.target).find('\0') != std::string::npos) continue;
    encoded.append(link.property).push_back('\0');
    encoded.append(1, kKindLetters[static_cast<size_t>(link.kind)])
        .append(link.target)
        .push_back('\0');
  }
  encoded.shrink_to_fit();
  return encoded;
}

// As the store spells them.
std::string EncodeProblems(const Problems& problems) {
  if (problems.empty()) return {};
  Json list = Json::array();
  for (const Problem& problem : problems) {
    list.push_back(
        Json::array({problem.code, problem.name, problem.message, problem.line, problem.claim}));
  }
  return Dump(list);
}

// Fills in all but the links of the note at `record.path`, as a row of `table` or else of none.
// `contest` is its problem if two tables match it.
void FillRecord(Record& record, const Schema& schema, const Table* table, const Note& note,
                std::span<const std::string> keys, const std::optional<Problem>& contest) {
  Problems problems = SyntaxProblems(note);
  if (contest) problems.insert(problems.begin(), *contest);
  std::vector<Value> values;
  if (table != nullptr) {
    values = ReadCells(*table, record.path, note, problems, keys);
  } else {
    values.emplace_back(PropertiesJson(note));
    if (auto unknown = CheckClaim(schema, record.path, record.claim)) {
      if (const Property* key = note.Find("table")) unknown->line = key->line;
      problems.push_back(*std::move(unknown));
    }
  }
  std::vector<Cell> cells(table != nullptr ? table->cell_count() : 1);
  std::ranges::transform(values, cells.begin(), Borrow);
  record.cells = RowCells(cells);
  record.problems = EncodeProblems(problems);
}

std::string LinksOfNote(std::string_view path, std::string_view text, const Note& note) {
  // A Note does not hold a front matter that is no map.
  return EncodeLinks(note.flaw ? FindLinks(path, text) : FindLinks(note));
}

// Even of a text that cannot be read, so that a rename does not leave them dangling.
std::string LinksOfText(std::string_view path, std::string_view text) {
  if (!CheckReadable(text, FindFences(text))) return EncodeLinks(FindLinks(path, text));
  const std::string guess = GuessText(text);
  const bool readable = !CheckReadable(guess, FindFences(guess));
  return EncodeLinks(readable ? FindLinks(path, guess) : FindLinks({.body = guess}));
}

Record LoadState(const Catalog& catalog, const State& state, std::string_view text,
                 const PastColumns& columns = {}) {
  Record record;
  record.state = state.id;
  record.front = state.front;
  record.body = state.body.value_or(0);
  record.digest = state.digest;
  record.origin = state.origin;
  record.note = state.note;
  record.table = state.table;
  record.kind = state.kind;
  record.path = state.path;
  if (state.kind != NoteKind::kNote) {
    record.cells = RowCells(1);
    record.problems = state.problems;
    record.links = record.has_text() ? LinksOfText(state.path, text) : state.links;
    return record;
  }
  const Note note = ParseNote(text);
  record.claim = ClaimOf(note);
  const Table* table = catalog.Find(state.table);
  std::optional<Problem> contest;
  if (table != nullptr && !catalog.schema().selecting.empty()) {
    contest = catalog.membership().Of(record.path, record.claim, text).problem;
  }
  FillRecord(record, catalog.schema(), table, note, columns.keys, contest);
  record.links = LinksOfNote(record.path, text, note);
  record.misfit = columns.FillLostValues(record.path, note, record.cells);
  FillDerivedId(catalog, record);
  return record;
}

// The problem of a note that cannot be read, as one of the table that seems to select it.
Problem Blamed(const Catalog& catalog, std::string_view path, std::string_view text,
               Problem problem) {
  if (catalog.schema().selecting.empty() || !problem.claim.empty()) return problem;
  const Table* table = catalog.membership().Of(path, "", GuessText(text)).table;
  if (table != nullptr && table->selects()) problem.claim = table->full_name;
  return problem;
}

// Takes the field that ends at the next NUL.
std::string_view TakeField(std::string_view& encoded) {
  const std::string_view field = encoded.substr(0, encoded.find('\0'));
  encoded.remove_prefix(std::min(field.size() + 1, encoded.size()));
  return field;
}

// Whether today's reading of a value leads back to what it was, as a value of `type`.
bool Preserves(const Cell& today, const ValueType& type, const Value& then) {
  return ValueFromSql(type, today).value == then || ToText(today) == ToText(Borrow(then));
}

}  // namespace

Record ReadRecord(const Catalog& catalog, std::string path, std::string text, NoteLinks links) {
  auto owned = std::make_shared<const std::string>(std::move(text));
  Record record;
  if (LinkFileAt(path)) {
    const auto fault = CheckReadable(*owned, FindFences(*owned));
    record = TextlessRecord(NoteKind::kAttachment, std::move(path),
                            fault ? Problems{*fault} : Problems());
  } else if (IsConflictCopy(path)) {
    record = TextlessRecord(NoteKind::kSkipped, std::move(path),
                            {{"conflict_copy", "",
                              "it is a conflict copy, left by two edits that crossed; merge it "
                              "into its note and delete it",
                              1}});
  } else if (const Note note = ParseNote(*owned); note.unreadable) {
    const Problem problem = Blamed(catalog, path, *owned, *note.unreadable);
    record = TextlessRecord(NoteKind::kUnreadable, std::move(path), {problem});
  } else {
    record.path = std::move(path);
    record.body_offset = owned->size() - note.body.size();
    record.claim = ClaimOf(note);
    const auto [table, contest] = catalog.membership().Of(record.path, record.claim, *owned);
    if (table != nullptr) record.table = catalog.IdOf(*table);
    FillRecord(record, catalog.schema(), table, note, {}, contest);
    if (links == NoteLinks::kFind) record.links = LinksOfNote(record.path, *owned, note);
  }
  if (record.kind != NoteKind::kNote) record.links = LinksOfText(record.path, *owned);
  record.digest = Digest(*owned);
  record.text = std::move(owned);
  return record;
}

Record TextlessRecord(NoteKind kind, std::string path, const Problems& problems) {
  Record record;
  record.kind = kind;
  record.path = std::move(path);
  record.cells = RowCells(1);
  record.problems = EncodeProblems(problems);
  return record;
}

bool PastColumns::FillLostValues(std::string_view path, const Note& note, RowCells& cells) const {
  std::vector<Value> then;
  bool filled = false;
  for (const auto& [column, old, narrowed] : retyped) {
    if (!IsNull(cells[column]) && !narrowed) continue;
    Problems ignored;
    if (then.empty()) then = ReadCells(*table, path, note, ignored);
    if (IsNull(then[old]) || Preserves(cells[column], table->columns[old].type, then[old]))
      continue;
    cells.Set(column, Borrow(then[old]));
    filled = true;
  }
  return filled;
}

Record LoadRecord(const Catalog& catalog, Store& store, const State& state) {
  if (state.kind == NoteKind::kUnreadable) return LoadState(catalog, state, {});
  return LoadState(catalog, state, ReadNoteText(store, state));
}

Record LoadFront(const Catalog& catalog, Store& store, const State& state,
                 const PastColumns& columns) {
  return LoadState(catalog, state, ReadText(store, state.front), columns);
}

Record ReadFront(const Catalog& catalog, const State& state, std::string_view front,
                 const PastColumns& columns) {
  return LoadState(catalog, state, front, columns);
}

uint64_t OriginOf(uint64_t held, std::string_view path) { return held != 0 ? held : Digest(path); }

std::string DerivedId(uint64_t held, std::string_view path) {
  return DerivedUuid(OriginOf(held, path));
}

void FillDerivedId(const Catalog& catalog, Record& record) {
  const Table* table = catalog.Find(record.table);
  if (table == nullptr || !IsNull(record.cells[table->id_cell()])) return;
  if (table->id_column) {
    for (const Problem& problem : DecodeProblems(record.problems)) {
      if (SameName(problem.name, table->columns[*table->id_column].name)) return;
    }
  }
  const std::string id = DerivedId(record.origin, record.path);
  record.cells.Set(table->id_cell(), std::string_view(id));
}

std::vector<Link> DecodeLinks(std::string_view encoded, std::string_view path,
                              std::string_view name) {
  std::vector<Link> links;
  while (!encoded.empty()) {
    const std::string_view property = TakeField(encoded);
    const std::string_view field = TakeField(encoded);
    const size_t kind = field.empty() ? std::string_view::npos : kKindLetters.find(field.front());
    if (kind == std::string_view::npos) break;
    const std::string_view target = field.substr(1);
    if (!name.empty() && !SameLookupName(NoteNameOf(target.empty() ? path : target), name))
      continue;
    links.push_back({std::string(property), std::string(target), static_cast<LinkKind>(kind)});
  }
  return links;
}

Problems DecodeProblems(std::string_view encoded) {
  Problems problems;
  if (encoded.empty()) return problems;
  for (const Json& item : Json::parse(encoded)) {
    problems.push_back({item.at(0), item.at(1), item.at(2), item.at(3), item.at(4)});
  }
  return problems;
}

}  // namespace datanotes
