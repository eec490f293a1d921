#include "vault/note/links.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "vault/note/front_matter.h"
#include "vault/note/link_spelling.h"
#include "vault/note/passages.h"
#include "vault/yaml/lines.h"
#include "vault/yaml/scalar_edit.h"

namespace datanotes {
namespace {

Link LinkAt(const Passage& passage, const markdown::Target& place) {
  return {std::string(passage.property), DecodeTarget(passage.text, place), place.kind};
}

PassageVisitor AddingTo(std::vector<Link>& links) {
  return [&links](const Passage& passage) {
    for (const markdown::Target& place : passage.targets) links.push_back(LinkAt(passage, place));
  };
}

// `changes` to the passage's text, as splices of the whole file's.
std::vector<yaml::Splice> InFile(std::string_view text, const Passage& passage,
                                 std::vector<yaml::Splice> changes) {
  if (passage.copy || changes.empty()) return {};
  if (passage.scalar != nullptr) {
    return yaml::SpliceScalar(text, *passage.scalar, passage.in_flow, std::move(changes));
  }
  for (yaml::Splice& change : changes) {
    change.begin += passage.offset;
    change.end += passage.offset;
  }
  return changes;
}

// A new name may pair up with the text around it, as a backtick or a dollar sign does.
void RequireLinks(std::string_view path, std::string_view edited, const std::vector<Link>& wanted,
                  std::string_view new_target) {
  if (const auto problem = CheckReadable(edited, FindFences(edited))) {
    Fail(Code::kConstraint, "with its links rewritten, {}", problem->message);
  }
  if (!std::ranges::equal(FindLinks(path, edited), wanted, {}, &Link::target, &Link::target)) {
    Fail(Code::kConstraint,
         "a link to '{}' would not read as one where it stands; choose a name without [ ] # | ` $",
         new_target);
  }
}

markdown::Target HeadingPlace(markdown::Target place) {
  static_cast<markdown::Range&>(place) = place.heading;
  return place;
}

// Each '#' parts two headings, and so is not escaped.
std::string EncodeHeading(std::string_view heading, const markdown::Target& place) {
  std::string written;
  for (size_t at = 0; (at = heading.find('#')) != std::string_view::npos;) {
    written += EncodeTarget(heading.substr(0, at), place) + '#';
    heading.remove_prefix(at + 1);
  }
  return written + EncodeTarget(heading, place);
}

// Calls `visit` with each passage, and the one that holds the headings of its links: the same, but
// for a canvas's card.
template <typename Visitor>
void ForEachHeadingLink(std::string_view path, std::string_view text, const Visitor& visit) {
  ForEachPassage(path, text, [&](const Passage& passage) {
    const auto subpath = SubpathOfCard(text, passage);
    if (!subpath) return visit(passage, passage);
    visit(passage, Passage{.text = subpath->scalar,
                           .targets = {{.heading = {1, subpath->scalar.size()}}},
                           .scalar = &*subpath});
  });
}

}  // namespace

std::string_view LinkName(std::string_view link_or_target) {
  const std::string_view text = Trim(link_or_target);
  const auto link = ParseWikilink(text.starts_with('!') ? text.substr(1) : text);
  return NoteNameOf(link ? link->target : text);
}

std::vector<Link> FindLinks(const Note& note) {
  std::vector<Link> links;
  ForEachPassage(note, AddingTo(links));
  return links;
}

std::vector<Link> FindLinks(std::string_view path, std::string_view text) {
  std::vector<Link> links;
  ForEachPassage(path, text, AddingTo(links));
  return links;
}

std::string RetargetLinks(std::string_view path, std::string_view text, const Retarget& retarget) {
  if (const auto problem = CheckReadable(text, FindFences(text))) {
    Fail(Code::kConstraint, "its links must follow the change, but {}", problem->message);
  }
  std::vector<Link> wanted;
  std::vector<yaml::Splice> splices;
  std::string new_target;
  ForEachPassage(path, text, [&](const Passage& passage) {
    std::vector<yaml::Splice> changes;
    for (const markdown::Target& place : passage.targets) {
      Link& link = wanted.emplace_back(LinkAt(passage, place));
      const auto target = link.target.empty() ? std::nullopt : retarget(link);
      if (!target || *target == link.target) continue;
      link.target = new_target = *target;
      changes.push_back({place.begin, place.end, EncodeTarget(*target, place)});
    }
    std::ranges::move(InFile(text, passage, std::move(changes)), std::back_inserter(splices));
  });
  if (new_target.empty()) return std::string(text);
  std::string edited = yaml::ApplySplices(text, std::move(splices));
  RequireLinks(path, edited, wanted, new_target);
  return edited;
}

std::string ReheadLinks(std::string_view path, std::string_view text, const Rehead& rehead) {
  std::vector<std::string> wanted;
  std::vector<yaml::Splice> splices;
  ForEachHeadingLink(path, text, [&](const Passage& links, const Passage& headings) {
    std::vector<yaml::Splice> changes;
    for (size_t i = 0; i < links.targets.size(); ++i) {
      const markdown::Target place = HeadingPlace(headings.targets[i]);
      std::string& heading = wanted.emplace_back(DecodeTarget(headings.text, place));
      if (heading.empty()) continue;
      const auto renamed = rehead(LinkAt(links, links.targets[i]), heading);
      if (!renamed || *renamed == heading) continue;
      heading = *renamed;
      changes.push_back({place.begin, place.end, EncodeHeading(heading, place)});
    }
    std::ranges::move(InFile(text, headings, std::move(changes)), std::back_inserter(splices));
  });
  if (splices.empty()) return std::string(text);
  std::string edited = yaml::ApplySplices(text, std::move(splices));
  std::vector<std::string> found;
  if (!CheckReadable(edited, FindFences(edited))) {
    ForEachHeadingLink(path, edited, [&](const Passage& /*links*/, const Passage& headings) {
      for (const markdown::Target& place : headings.targets) {
        found.push_back(DecodeTarget(headings.text, HeadingPlace(place)));
      }
    });
  }
  if (found != wanted) {
    Fail(Code::kConstraint,
         "a link to the new heading would not read as one where it stands; choose a text without "
         "` or $");
  }
  return edited;
}

}  // namespace datanotes
