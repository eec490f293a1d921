#include "vault/note/links.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

#include "vault/error.h"
#include "vault/note/body_links.h"
#include "vault/note/front_matter.h"
#include "vault/path.h"
#include "vault/text.h"
#include "vault/yaml/lines.h"
#include "vault/yaml/writer.h"

namespace datanotes {
namespace {

// Calls `visit` with each scalar at or below `node` that is a link, and with that link's target.
template <typename Visit>
void ForEachLinkValue(const yaml::Node& node, const Visit& visit) {
  if (node.kind == yaml::Node::Kind::kScalar) {
    const auto link = ParseWikilink(Trim(node.scalar));
    if (link && !link->target.empty()) visit(node, link->target);
  }
  const size_t step = node.kind == yaml::Node::Kind::kMap ? 2 : 1;
  for (size_t i = step - 1; i < node.children.size(); i += step) {
    ForEachLinkValue(node.children[i], visit);
  }
}

std::string DecodeDestination(std::string_view written) {
  std::string target;
  for (size_t at = 0; at < written.size(); ++at) {
    const std::string_view hex = written.substr(at + 1, 2);
    uint8_t byte = 0;
    if (written[at] == '%' &&
        std::from_chars(hex.data(), hex.data() + hex.size(), byte, 16).ptr - hex.data() == 2 &&
        byte != 0) {
      target += static_cast<char>(byte);
      at += 2;
      continue;
    }
    if (written[at] == '\\' && hex.find_first_of("()<>[]_*\\") == 0) ++at;
    target += written[at];
  }
  return FindInvalidUtf8(target) == std::string_view::npos ? target : std::string(written);
}

// Between <angle brackets>, spaces and parentheses may stand as they are.
std::string EncodeDestination(std::string_view target, bool angled) {
  const std::string_view special = angled ? "%#<>\\:|`" : "%#<>\\:|` ()";
  std::string written;
  for (const char c : target) {
    if (static_cast<unsigned char>(c) < ' ' || special.find(c) != std::string_view::npos) {
      written += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    } else {
      written += c;
    }
  }
  return written;
}

Link BodyLink(std::string_view body, const TargetSpan& span) {
  const std::string_view written = body.substr(span.begin, span.end - span.begin);
  return {.target = span.markdown ? DecodeDestination(written) : std::string(written),
          .markdown = span.markdown};
}

const std::string& LinkableTarget(const std::string& target) {
  const std::string text = fmt::format("[[{}]]", target);
  if (const auto link = ParseWikilink(text); !link || link->target != target || target.empty()) {
    Fail(Code::kConstraint,
         "no link can name '{}'; choose a name without [ ] # | or a space at either end", target);
  }
  return target;
}

// Gives the link in `node` a new target. `old` lies within the node's scalar.
yaml::Splice RetargetValue(std::string_view text, const yaml::Node& node, std::string_view old,
                           const std::string& target) {
  const std::string_view written = text.substr(node.begin, node.end - node.begin);
  const auto offset = static_cast<size_t>(old.data() - node.scalar.data());
  const std::string_view risky = node.plain ? "\"'\\{}:?,&*!%@`>" : "\"'\\";
  const size_t at = written.find(node.scalar.substr(0, offset + old.size()));
  if (at != std::string_view::npos && target.find_first_of(risky) == std::string::npos) {
    return {node.begin + at + offset, node.begin + at + offset + old.size(), target};
  }
  const std::string value = std::string(node.scalar).replace(offset, old.size(), target);
  return {node.begin, node.end,
          yaml::WriteInline(value, {.quote = written.starts_with('\'') ? '\'' : '"'})};
}

}  // namespace

std::optional<Wikilink> ParseWikilink(std::string_view text) {
  if (text.size() < 5 || !text.starts_with("[[") || !text.ends_with("]]")) return std::nullopt;
  std::string_view inner = text.substr(2, text.size() - 4);
  if (yaml::LineEnd(inner, 0) < inner.size() || inner.find("[[") != std::string_view::npos ||
      inner.find("]]") != std::string_view::npos) {
    return std::nullopt;
  }
  Wikilink link;
  if (const size_t bar = inner.find('|'); bar != std::string_view::npos) {
    link.alias = Trim(inner.substr(bar + 1));
    inner = inner.substr(0, bar);
    if (inner.ends_with('\\')) inner.remove_suffix(1);  // In a table's cell.
  }
  const size_t hash = inner.find('#');
  if (hash != std::string_view::npos) link.heading = Trim(inner.substr(hash + 1));
  link.target = Trim(inner.substr(0, hash));
  const bool bracketed = std::any_of(link.target.begin(), link.target.end(),
                                     [](char c) { return c == '[' || c == ']'; });
  if (bracketed || (link.target.empty() && link.heading.empty())) return std::nullopt;
  return link;
}

std::string_view LinkName(std::string_view link_or_target) {
  const std::string_view text = Trim(link_or_target);
  const auto link = ParseWikilink(text.starts_with('!') ? text.substr(1) : text);
  return NoteNameOf(link ? link->target : text);
}

std::vector<Link> FindLinks(const Note& note) {
  std::vector<Link> links;
  for (const Property& property : note.properties) {
    ForEachLinkValue(property.value, [&](const yaml::Node& /*node*/, std::string_view target) {
      links.push_back({.property = property.key, .target = std::string(target)});
    });
  }
  for (const TargetSpan& span : FindTargets(note.body)) links.push_back(BodyLink(note.body, span));
  return links;
}

std::string RetargetLinks(std::string_view text,
                          const std::function<std::optional<std::string>(const Link&)>& retarget) {
  const Fences fences = FindFences(text);
  if (CheckReadable(text, fences)) return std::string(text);
  std::vector<yaml::Splice> splices;
  const FrontMatter front = ReadFrontMatter(text, fences);
  const std::vector<yaml::Node>& nodes = front.map.children;
  for (size_t i = 0; i < nodes.size(); i += 2) {
    ForEachLinkValue(nodes[i + 1], [&](const yaml::Node& node, std::string_view old) {
      const auto target = retarget({.property = nodes[i].scalar, .target = std::string(old)});
      if (!target || *target == old) return;
      splices.push_back(front.IsBroken(i / 2)
                            ? yaml::Splice{node.begin, node.end, LinkableTarget(*target)}
                            : RetargetValue(text, node, old, LinkableTarget(*target)));
    });
  }
  const std::string_view body = text.substr(fences.body);
  for (const TargetSpan& span : FindTargets(body)) {
    const Link link = BodyLink(body, span);
    const auto target = retarget(link);
    if (!target || *target == link.target) continue;
    splices.push_back({fences.body + span.begin, fences.body + span.end,
                       span.markdown ? EncodeDestination(*target, body[span.begin - 1] == '<')
                                     : LinkableTarget(*target)});
  }
  std::string edited = yaml::ApplySplices(text, std::move(splices));
  if (const auto problem = CheckReadable(edited, FindFences(edited))) {
    Fail(Code::kConstraint, "with its links rewritten, {}", problem->message);
  }
  return edited;
}

}  // namespace datanotes
