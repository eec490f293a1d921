#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/path.h"
#include "functions/as_of.h"
#include "functions/families.h"
#include "functions/rows_by_file.h"
#include "journal/links/resolve.h"

namespace datanotes {
namespace {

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

std::unique_ptr<Rows> ListLinks(Session& session, const Arguments& arguments,
                                const Lookups& lookups) {
  const Snapshot snapshot = lookups.contains("path") ? VaultToList(session, arguments)
                                                     : WholeVaultToList(session, arguments);
  const std::string path = HintFor<std::string>(lookups, "target_path").value_or("");
  return std::make_unique<LinkRows>(snapshot, FilesToList(snapshot, lookups),
                                    std::string(NoteNameOf(path)));
}

Value NameOfLink(Session& /*session*/, const Arguments& arguments) {
  if (!arguments.Has("link")) return {};
  return std::string(LinkName(ToText(arguments.Get("link"))));
}

}  // namespace

void AddLinkFunctions(Functions& functions) {
  functions.tables.push_back(
      {.declaration = {.name = "list_links",
                       .optional = {kAsOf},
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
