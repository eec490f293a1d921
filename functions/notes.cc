#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/path.h"
#include "functions/as_of.h"
#include "functions/families.h"
#include "functions/file_facts.h"
#include "functions/rows_by_file.h"
#include "journal/history/note_changes.h"
#include "journal/history/past_vault.h"
#include "journal/links/resolve.h"
#include "journal/operations/lists/writers.h"
#include "journal/rules/check.h"
#include "journal/rules/findings.h"
#include "vtab/host/session.h"
#include "vtab/scan/like.h"

namespace datanotes {
namespace {

Value FullNameOf(const Table* table) { return table != nullptr ? table->full_name : Value(); }

class ProblemRows final : public RowsByFile {
 public:
  using RowsByFile::RowsByFile;

  Value Get(size_t column) override {
    enum : uint8_t { kTableName, kPath, kLine, kCode, kName };
    const Problem& problem = problems_[item()];
    switch (column) {
      case kTableName:
        return FullNameOf(TableToBlame(snapshot(), file()));
      case kPath:
        return std::string(file().path());
      case kLine:
        return problem.line != 0 ? int64_t{problem.line} : Value();
      case kCode:
        return problem.code;
      case kName:
        return TextUnlessEmpty(problem.name);
      default:
        return problem.message;
    }
  }

 private:
  size_t Open() override {
    problems_ = checker_.Check(file());
    if (auto stray = StrayMarkdown(snapshot(), file())) problems_.push_back(*std::move(stray));
    Locate(snapshot(), file(), problems_);
    return problems_.size();
  }

  Checker checker_{snapshot()};
  Problems problems_;
};

// Null for "". A text that was not kept passes, and is an error only if SQLite gets that far.
SiftedWalk::Test MayHaveInBody(const Snapshot& snapshot, const std::string& part) {
  if (part.empty()) return nullptr;
  return [snapshot, part](const NoteRef& file) {
    return file.kind() == NoteKind::kNote &&
           (!file.is_kept() || ContainsInAnyCase(snapshot.Body(file), part));
  };
}

class NoteRows final : public RowsByFile {
 public:
  // Only the notes whose body may have `part`.
  NoteRows(const Snapshot& snapshot, FileWalk files, const std::string& part,
           std::optional<Commit> revision, Database& database)
      : RowsByFile(snapshot, std::move(files), MayHaveInBody(snapshot, part)),
        revision_(std::move(revision)),
        database_(database) {}

  const char* LastingText(size_t column) noexcept override {
    return column == kPath && !file().record() ? file().path().data() : nullptr;
  }

  Value Get(size_t column) override {
    const NoteRef& note = file();
    const bool readable = note.kind() == NoteKind::kNote;
    switch (column) {
      case kPath:
        return std::string(note.path());
      case kName:
        return std::string(NoteNameOf(note.path()));
      case kFolder:
        return std::string(FolderOf(note.path()));
      case kTableName:
        return FullNameOf(snapshot().TableOf(note));
      case kProperties:
        return readable ? snapshot().Properties(note) : Value();
      case kModified:
        return FormatInstant(revision_ ? ModifiedAsOf(snapshot(), note, *revision_)
                                       : ModifiedAt(note));
      case kSize:
        if (!revision_ || note.header().stamp != Stamp()) return note.header().stamp.size;
        return readable ? Value(std::ssize(snapshot().Text(note))) : Value();
      case kBody:
        return readable ? snapshot().Body(note) : Value();
      case kCreated: {
        const auto present = revision_ ? database_.ReadNotes().Find(note.id()) : note;
        return present ? FileFacts(database_).Created(*present) : Value();
      }
      default:
        return {};  // A template is only ever given.
    }
  }

  std::optional<int64_t> rowid() override { return file().id(); }

 private:
  enum : uint8_t {
    kPath,
    kName,
    kFolder,
    kTableName,
    kProperties,
    kModified,
    kSize,
    kBody,
    kCreated
  };

  size_t Open() override {
    const NoteKind kind = file().kind();
    return kind == NoteKind::kNote || kind == NoteKind::kUnreadable ? 1 : 0;
  }

  std::optional<Commit> revision_;  // Nullopt for the present.
  Database& database_;
};

std::unique_ptr<Rows> ListNotes(Session& session, const Arguments& arguments,
                                const Lookups& lookups) {
  const auto path = HintFor<std::string>(lookups, "path");
  const Snapshot snapshot =
      path ? NoteToList(session, arguments, *path) : VaultToList(session, arguments);
  auto revision = RevisionToList(session, arguments);
  if (path && revision && !snapshot.AtPath(*path) &&
      (lookups.contains(UseOf("body")) || lookups.contains(UseOf("properties")))) {
    RequireKnownAbsence(session.database().ReadWithStore(), *revision, *path);
  }
  return std::make_unique<NoteRows>(snapshot, FilesToList(snapshot, lookups),
                                    HintFor<std::string>(lookups, PartOf("body")).value_or(""),
                                    std::move(revision), session.database());
}

std::unique_ptr<Rows> ListProblems(Session& session, const Arguments& arguments,
                                   const Lookups& /*lookups*/) {
  const Snapshot snapshot = session.database().Read();
  std::vector<NoteRef> files = MetastoreProblems(snapshot.schema());
  const auto list = [&](const std::vector<NoteRef>& notes) {
    files.insert(files.end(), notes.begin(), notes.end());
    return std::make_unique<ProblemRows>(snapshot, FileWalk(std::move(files)));
  };
  if (!arguments.Has("table")) return list(snapshot.All());
  const Table& table = snapshot.schema().GetTable(arguments.Text("table"));
  if (!table.unreadable.empty()) throw Error(Code::kInvalid, table.unreadable);
  std::erase_if(files, [&](const NoteRef& file) { return TableToBlame(snapshot, file) != &table; });
  return list(FilesOfTable(snapshot, table));
}

}  // namespace

void AddNoteFunctions(Functions& functions) {
  functions.tables.push_back(
      {.declaration = {.name = "check_table",
                       .optional = {"table"},
                       .summary = "Lists each problem of a table's notes, or of the whole vault, "
                                  "with its line and what to change.",
                       .example = "SELECT count(*) AS problems FROM check_table('film')"},
       .columns = {{"table_name", "TEXT"},
                   {"path", "TEXT"},
                   {"line", "INTEGER"},
                   {"code", "TEXT"},
                   {"name", "TEXT"},
                   {"message", "TEXT"}},
       .rows = ListProblems});
  functions.tables.push_back(
      {.declaration =
           {.name = "list_notes",
            .optional = {kAsOf},
            .summary = "Lists every note, row or not, as it is or as it was at a revision or "
                       "timestamp. Takes INSERT, DELETE, and UPDATE of properties, body or path.",
            .example = "SELECT name, table_name FROM list_notes"},
       .share = Share::kNotes,
       .columns = {{.name = "path", .type = "TEXT", .lookup = true, .ascending = true},
                   {.name = "name", .type = "TEXT", .lookup = true},
                   {"folder", "TEXT"},
                   {"table_name", "TEXT"},
                   {.name = "properties", .type = "TEXT", .tell_use = true},
                   InstantColumn("modified"),
                   {"size", "INTEGER"},
                   {.name = "body", .type = "TEXT", .hidden = true, .like = true, .tell_use = true},
                   {.name = "created", .type = "TEXT", .hidden = true, .instant = true},
                   {.name = "template", .type = "TEXT", .hidden = true}},
       .estimate = [](const Snapshot& snapshot) { return snapshot.size(); },
       .rows = ListNotes,
       .writes = ListWrites{MakeNoteWriter,
                            {"properties", "body", "path"},
                            {"path", "properties", "body", "template"}},
       .keyed = true});
}

}  // namespace datanotes
