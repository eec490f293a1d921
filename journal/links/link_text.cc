#include "journal/links/link_text.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "vault/note/link_names.h"
#include "vault/obsidian/settings.h"

namespace datanotes {
namespace {

// The path as a target. A note called "a.md" needs its own ".md" too.
std::string TargetPath(std::string_view path, bool with_md) {
  return std::string(with_md || IsNotePath(WithoutMd(path)) ? path : WithoutMd(path));
}

std::string RelativeTarget(std::string_view from, const std::string& path) {
  return RelativePath(path, FolderOf(from));
}

std::string Dotted(const std::string& relative) {
  return IsExplicitlyRelative(relative) ? relative : "./" + relative;
}

// Whether a link climbs out of its folder on a longer way than the shortest to `to`.
bool IsDetour(const NoteRef& from, const Link& link, const NoteRef& to) {
  return link.target.starts_with("../") &&
         std::ranges::count(link.target, '/') >
             std::ranges::count(RelativePath(to.path(), FolderOf(from.path())), '/');
}

// Whether a browser would find the file by a link.
enum class Fit : uint8_t { kNo, kIgnoringCase, kYes };

Fit FitOf(const NoteRef& from, const Link& link, const NoteRef& to) {
  if (!IsUrl(link.kind)) return Fit::kNo;
  const auto path =
      PathFrom(link.target.starts_with('/') ? "" : FolderOf(from.path()), link.target);
  if (!path) return Fit::kNo;
  if (WithoutMd(*path) == WithoutMd(to.path())) return Fit::kYes;
  return SameLookupName(WithoutMd(*path), WithoutMd(to.path())) ? Fit::kIgnoringCase : Fit::kNo;
}

bool IsFile(const std::optional<NoteRef>& file, const NoteRef& wanted) {
  return file && file->id() == wanted.id();
}

Certainty ToEditors(Resolver& resolver, const NoteRef& from, const Link& link, const NoteRef& to) {
  if (!IsFile(resolver.Resolve(from.path(), link.target, nullptr, link.kind), to)) {
    return Certainty::kNo;
  }
  return resolver.IsTied(from.path(), link) ? Certainty::kTied : Certainty::kYes;
}

// The first of `spellings` that names the file to all readers, and fits a browser so well.
std::string FirstThatNames(Resolver& resolver, const NoteRef& from, Link link, const NoteRef& to,
                           const std::vector<std::string>& spellings, Fit fit) {
  for (const std::string& spelling : spellings) {
    link.target = spelling;
    const std::string wikilink = "[[" + spelling + "]]";
    const auto parts = ParseWikilink(wikilink);
    if ((link.kind != LinkKind::kWiki || (parts && parts->target == spelling)) &&
        FitOf(from, link, to) >= fit && IsFile(resolver.Resolve(from, link), to) &&
        ToEditors(resolver, from, link, to) == Certainty::kYes) {
      return spelling;
    }
  }
  const std::string need =
      from.path().empty() ? "" : ", and '" + std::string(from.path()) + "' must";
  RefuseNote(to.path(), "no link could name it" + need +
                            "; choose a path without # | [[ ]] and without a space at either end");
}

// From the most like the link to the least.
std::vector<std::string> Respellings(const Link& link, const Meaning& was, const NoteRef& from,
                                     const NoteRef& to) {
  const std::string_view target = link.target;
  const std::string path = TargetPath(to.path(), IsNotePath(target));
  if (link.kind == LinkKind::kPath) return {path};
  const std::string_view folders = target.substr(0, target.size() - FileNameOf(target).size());
  std::vector<std::string> spellings;
  if (!IsDetour(from, link, to)) spellings.push_back(std::string(folders).append(FileNameOf(path)));
  if (target.starts_with('/')) spellings.push_back('/' + path);
  if (!folders.empty() && SameName(WithoutMd(target), WithoutMd(was.to.path()))) {
    spellings.push_back(path);
  }
  if (IsUrl(link.kind) || IsExplicitlyRelative(target)) {
    const std::string relative = RelativeTarget(from.path(), path);
    if (IsUrl(link.kind) && !target.starts_with("./")) spellings.push_back(relative);
    spellings.push_back(Dotted(relative));
  }
  spellings.insert(spellings.end(), {path, '/' + path});
  return spellings;
}

}  // namespace

std::string NewLink(Resolver& resolver, Files& files, const NoteRef& from, const NoteRef& to) {
  const std::string format = ReadNewLinkFormat(files);
  const std::string path = TargetPath(to.path(), /*with_md=*/false);
  std::vector<std::string> spellings;
  if (format == "relative") {
    const std::string relative = RelativeTarget(from.path(), path);
    spellings = {relative, Dotted(relative)};
  } else if (format != "absolute" &&
             resolver.snapshot().Named(NoteNameOf(to.path()), 2).size() == 1) {
    spellings.emplace_back(FileNameOf(path));
  }
  spellings.insert(spellings.end(), {path, '/' + path});
  return "[[" + FirstThatNames(resolver, from, {}, to, spellings, Fit::kNo) + "]]";
}

std::string NewLink(Resolver& resolver, Files& files, const NoteRef& to) {
  return NewLink(resolver, files, NoteRef(std::make_shared<const Record>()), to);
}

std::optional<Meaning> MeaningOf(Resolver& resolver, const NoteRef& from, const Link& link) {
  const auto to = resolver.Resolve(from, link);
  if (!to) return std::nullopt;
  return Meaning{from, *to, to->id(), ToEditors(resolver, from, link, *to)};
}

std::optional<std::string> NewTarget(Resolver& now, const NoteRef& holder, const Link& link,
                                     const std::optional<Meaning>& meaning) {
  if (!meaning || link.target.empty()) return std::nullopt;
  // A generated link follows what it is made from.
  const Column* column = ColumnOf(now.snapshot(), holder, link);
  if (column != nullptr && !column->generated.empty() && holder.table() != kNoTable) {
    return std::nullopt;
  }
  const auto to = now.snapshot().Find(meaning->file);
  if (!to) return std::nullopt;
  const Fit fit = FitOf(meaning->from, link, meaning->to);
  if (FileNameOf(meaning->to.path()) == FileNameOf(to->path()) && FitOf(holder, link, *to) >= fit &&
      IsFile(now.Resolve(holder, link), *to) &&
      ToEditors(now, holder, link, *to) >= meaning->to_editors &&
      (!IsDetour(holder, link, *to) || IsDetour(meaning->from, link, meaning->to))) {
    return std::nullopt;
  }
  std::string target =
      FirstThatNames(now, holder, link, *to, Respellings(link, *meaning, holder, *to), fit);
  if (target == link.target) return std::nullopt;
  return target;
}

std::optional<std::string> NewUnlistedTarget(Files& files, std::string_view from,
                                             std::string_view to, const Link& link) {
  if (!IsUrl(link.kind) || link.target.starts_with('/')) return std::nullopt;
  const auto path = PathFrom(FolderOf(from), link.target);
  if (!path || path == PathFrom(FolderOf(to), link.target)) return std::nullopt;
  try {
    if (StatPath(files, *path).type == FileType::kMissing) return std::nullopt;
  } catch (const Error& error) {
    if (error.code() == Code::kBusy) throw;
    return std::nullopt;  // What cannot be looked at is as good as missing.
  }
  std::string target = RelativeTarget(to, *path);
  if (link.target.ends_with('/') && !target.ends_with('/')) target += '/';
  return target;
}

}  // namespace datanotes
