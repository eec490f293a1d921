#include "journal/operations/link_text.h"

#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "journal/rules/enforce.h"
#include "vault/json.h"
#include "vault/path.h"
#include "vault/text.h"

namespace datanotes {
namespace {

// "shortest", "relative" or "absolute". Settings that are not JSON say nothing, as in Obsidian.
std::string NewLinkFormat(Files& files) {
  constexpr size_t kMaxSettingsBytes = size_t{1} << 20;
  const auto file = files.Read(".obsidian/app.json", kMaxSettingsBytes);
  const Json settings = Json::parse(file ? file->bytes : "{}", nullptr, /*allow_exceptions=*/false);
  const auto format = settings.find("newLinkFormat");
  return format != settings.end() && format->is_string() ? format->get<std::string>() : "shortest";
}

// The path as a target. A note called "a.md" needs its own ".md" too.
std::string TargetPath(std::string_view path, bool with_md) {
  return std::string(with_md || IsNotePath(WithoutMd(path)) ? path : WithoutMd(path));
}

std::string RelativeTarget(const NoteRef& from, const std::string& path) {
  const std::filesystem::path root = "/";
  return (root / path).lexically_relative(root / FolderOf(from.path())).string();
}

// The first of `spellings` that names the file, else its whole `path`, which always does.
std::string FirstThatNames(Resolver& resolver, Link link, const LinkEnds& ends,
                           std::vector<std::string> spellings, const std::string& path) {
  const auto is_target = [&](const std::optional<NoteRef>& file) {
    return file && file->id() == ends.to.id();
  };
  spellings.insert(spellings.end(), {path, '/' + path});
  for (const std::string& spelling : spellings) {
    link.target = spelling;
    const std::string wikilink = "[[" + spelling + "]]";
    const auto parts = ParseWikilink(wikilink);
    if ((link.markdown || (parts && parts->target == spelling)) &&
        is_target(resolver.Resolve(ends.from, link)) &&
        is_target(resolver.Resolve(ends.from.path(), spelling))) {
      return spelling;
    }
  }
  RefuseNote(ends.to.path(),
             "no link could name it, and '" + std::string(ends.from.path()) +
                 "' must; choose a path without # | [ ] and without a space at either end");
}

}  // namespace

std::string NewLink(Resolver& resolver, Files& files, const NoteRef& from, const NoteRef& to) {
  const std::string format = NewLinkFormat(files);
  const std::string path = TargetPath(to.path(), /*with_md=*/false);
  std::vector<std::string> spellings;
  if (format == "relative") {
    spellings.push_back(RelativeTarget(from, path));
  } else if (format != "absolute" &&
             resolver.snapshot().Named(NoteNameOf(to.path()), 2).size() == 1) {
    spellings.emplace_back(FileNameOf(path));
  }
  return "[[" + FirstThatNames(resolver, {}, {from, to}, std::move(spellings), path) + "]]";
}

std::string TargetAfterMove(Resolver& resolver, const Link& link, const LinkEnds& was,
                            const LinkEnds& is) {
  const std::string_view target = link.target;
  if (FileNameOf(was.to.path()) == FileNameOf(is.to.path())) {
    const auto file = resolver.Resolve(is.from, link);
    if (file && file->id() == is.to.id()) return link.target;
  }
  const std::string path = TargetPath(is.to.path(), IsNotePath(target));
  const std::string_view folders = target.substr(0, target.size() - FileNameOf(target).size());
  std::vector<std::string> spellings = {std::string(folders).append(FileNameOf(path))};
  if (target.starts_with('/')) spellings.push_back('/' + path);

  const std::string nearby = PathFrom(FolderOf(was.from.path()), target).value_or("");
  if ((link.markdown || !folders.empty()) &&
      SameName(WithoutMd(nearby), WithoutMd(was.to.path()))) {
    const std::string relative = RelativeTarget(is.from, path);
    spellings.push_back(target.starts_with("./") && !relative.starts_with("../") ? "./" + relative
                                                                                 : relative);
  }
  return FirstThatNames(resolver, link, is, std::move(spellings), path);
}

std::optional<std::string> LinkKeeper::NewTarget(const NoteRef& was, const NoteRef& is,
                                                 const Link& link) {
  // A generated link follows what it is made from.
  const Column* column = ColumnOf(after_.snapshot(), is, link);
  if (column != nullptr && !column->generated.empty() && is.table() != kNoTable)
    return std::nullopt;
  const auto file = before_.Resolve(was, link);
  const auto moved = file ? after_.snapshot().Find(file->id()) : std::nullopt;
  if (!moved) return std::nullopt;
  std::string target = TargetAfterMove(after_, link, {was, *file}, {is, *moved});
  if (target == link.target) return std::nullopt;
  return target;
}

}  // namespace datanotes
