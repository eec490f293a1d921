#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/path.h"
#include "base/progress.h"
#include "functions/families.h"
#include "journal/links/resolve.h"
#include "journal/operations/row_write.h"
#include "journal/rules/check.h"
#include "journal/rules/findings.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

Value FullNameOf(const Table* table) { return table != nullptr ? table->full_name : Value(); }

// Rows that come file by file, each file giving any number of them.
class RowsByFile : public Rows {
 public:
  RowsByFile(Snapshot snapshot, std::vector<NoteRef> files)
      : snapshot_(std::move(snapshot)), files_(std::move(files)) {}

  bool Next() final {
    for (++item_; item_ >= count_; item_ = 0) {
      if (opened_ == files_.size()) return false;
      CheckInterrupt();
      ++opened_;
      count_ = Open();
    }
    return true;
  }

 protected:
  // Prepares the rows of file(), and counts them.
  virtual size_t Open() = 0;

  const Snapshot& snapshot() const { return snapshot_; }
  const NoteRef& file() const { return files_[opened_ - 1]; }
  size_t item() const { return item_; }

 private:
  Snapshot snapshot_;
  std::vector<NoteRef> files_;
  size_t opened_ = 0;
  size_t count_ = 0;
  size_t item_ = 0;
};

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

class NoteRows final : public RowsByFile {
 public:
  using RowsByFile::RowsByFile;

  Value Get(size_t column) override {
    enum : uint8_t { kPath, kName, kFolder, kTableName, kProperties, kModified, kSize };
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
        return FormatInstant(ModifiedAt(note));
      case kSize:
        return note.header().stamp.size;
      default:
        return readable ? snapshot().Body(note) : Value();
    }
  }

  std::optional<int64_t> rowid() override { return file().id(); }

 private:
  size_t Open() override {
    return file().kind() == NoteKind::kNote || file().kind() == NoteKind::kUnreadable ? 1 : 0;
  }
};

class LinkRows final : public RowsByFile {
 public:
  // Unless `name` is empty, only links by that name are wanted.
  LinkRows(Snapshot snapshot, std::vector<NoteRef> files, std::string name)
      : RowsByFile(std::move(snapshot), std::move(files)), name_(std::move(name)) {}

  Value Get(size_t column) override {
    enum : uint8_t { kPath, kProperty, kTarget };
    const Link& link = links_[item()];
    switch (column) {
      case kPath:
        return std::string(file().path());
      case kProperty:
        return TextUnlessEmpty(link.property);
      case kTarget:
        return link.target;
      default:
        return TargetPathOf(link);
    }
  }

 private:
  size_t Open() override {
    links_ = file().links(name_);
    return links_.size();
  }

  // A row's link column that leads into an archive is broken; prose may point there.
  Value TargetPathOf(const Link& link) {
    const auto target = resolver_.Resolve(file(), link);
    if (!target || (file().table() != kNoTable && IsArchived(snapshot(), *target) &&
                    ColumnOf(snapshot(), file(), link) != nullptr)) {
      return {};
    }
    return std::string(target->path());
  }

  std::string name_;
  Resolver resolver_{snapshot()};
  std::vector<Link> links_;
};

// The files that may meet the lookups, in path order.
std::vector<NoteRef> FilesToList(const Snapshot& snapshot, const Lookups& lookups) {
  if (lookups.empty()) return snapshot.All();
  const auto path = lookups.find("path");
  const auto& [column, value] = path != lookups.end() ? *path : *lookups.begin();
  const std::string text = ToText(Borrow(value));
  if (column == "path") {
    const auto file = snapshot.AtPath(text);
    return file ? std::vector{*file} : std::vector<NoteRef>();
  }
  return column == "name" ? snapshot.Named(text) : snapshot.LinkingTo(NoteNameOf(text));
}

std::unique_ptr<Rows> ListNotes(Session& session, const Arguments& /*arguments*/,
                                const Lookups& lookups) {
  const Snapshot snapshot = session.database().ReadNotes();
  return std::make_unique<NoteRows>(snapshot, FilesToList(snapshot, lookups));
}

std::unique_ptr<Rows> ListLinks(Session& session, const Arguments& /*arguments*/,
                                const Lookups& lookups) {
  const Snapshot snapshot = session.database().ReadNotes();
  const std::string path = HintFor<std::string>(lookups, "target_path").value_or("");
  return std::make_unique<LinkRows>(snapshot, FilesToList(snapshot, lookups),
                                    std::string(NoteNameOf(path)));
}

std::unique_ptr<Rows> ListProblems(Session& session, const Arguments& arguments,
                                   const Lookups& lookups) {
  const Snapshot snapshot = session.database().Read();
  std::vector<NoteRef> files = MetastoreProblems(snapshot.schema());
  const auto list = [&](const std::vector<NoteRef>& notes) {
    files.insert(files.end(), notes.begin(), notes.end());
    return std::make_unique<ProblemRows>(snapshot, std::move(files));
  };
  if (!arguments.Has("table")) return list(FilesToList(snapshot, lookups));
  const Table& table = snapshot.schema().GetTable(arguments.Text("table"));
  if (!table.unreadable.empty()) throw Error(Code::kInvalid, table.unreadable);
  std::erase_if(files, [&](const NoteRef& file) { return TableToBlame(snapshot, file) != &table; });
  return list(FilesOfTable(snapshot, table));
}

Operation UpdateListedNote(Edits& edits, const Snapshot& read, int64_t rowid,
                           const Assignments& assignments) {
  NoteValues values{.read = &read};
  for (const auto& [column, value] : assignments) {
    if (column == "properties") {
      values.properties = value;
    } else if (column == "path") {
      values.path = value;
    } else if (column == "body") {
      values.body = value;
    } else {
      Fail(Code::kConstraint, "{} cannot be set; set properties, body or path", column);
    }
  }
  UpdateNote(edits, static_cast<NoteId>(rowid), values);
  return {.op = "update_row", .summary = "update notes"};
}

Value NameOfLink(Session& /*session*/, const Arguments& arguments) {
  if (!arguments.Has("link")) return {};
  return std::string(LinkName(ToText(arguments.Get("link"))));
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
      {.declaration = {.name = "list_notes",
                       .summary = "Lists every note, row or not. An UPDATE of properties, body or "
                                  "path writes to the notes.",
                       .example = "SELECT name, table_name FROM list_notes"},
       .share = Share::kNotes,
       .columns = {{.name = "path", .type = "TEXT", .lookup = true},
                   {.name = "name", .type = "TEXT", .lookup = true},
                   {"folder", "TEXT"},
                   {"table_name", "TEXT"},
                   {"properties", "TEXT"},
                   InstantColumn("modified"),
                   {"size", "INTEGER"},
                   {.name = "body", .type = "TEXT", .hidden = true}},
       .rows = ListNotes,
       .update = UpdateListedNote});
  functions.tables.push_back(
      {.declaration = {.name = "list_links",
                       .summary = "Lists every link of every note, and the file that it names; "
                                  "target_path is NULL if the link is broken.",
                       .example =
                           "SELECT count(*) AS broken FROM list_links WHERE target_path IS NULL"},
       .share = Share::kNotes,
       .columns = {{.name = "path", .type = "TEXT", .lookup = true},
                   {"property", "TEXT"},
                   {"target", "TEXT"},
                   {.name = "target_path", .type = "TEXT", .lookup = true}},
       .rows = ListLinks});
  functions.scalars.push_back(
      {.declaration = {.name = "link_name",
                       .required = {"link"},
                       .summary =
                           "The name of the note in a link, without folder, heading or alias.",
                       .example = "SELECT link_name('[[people/Ada|her]]')"},
       .access = Access::kPure,
       .share = Share::kRows,
       .call = NameOfLink});
}

}  // namespace datanotes
