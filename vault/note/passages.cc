#include "vault/note/passages.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/json.h"
#include "base/link_files.h"
#include "base/text.h"
#include "vault/markdown/wikilink.h"
#include "vault/note/front_matter.h"
#include "vault/yaml/lines.h"
#include "vault/yaml/reader.h"

namespace datanotes {
namespace {

using Targets = std::vector<markdown::Target>;
using TargetFinder = Targets (*)(std::string_view);

// Without any of these, a body has no code, and no syntax that could reach past a line.
bool BlocksMatter(std::string_view body) {
  constexpr auto kMarks =
      std::to_array<std::string_view>({"`", "\t", "<", "$", "~~~", "](", "]:", "    "});
  return std::ranges::any_of(
      kMarks, [&](std::string_view mark) { return body.find(mark) != std::string_view::npos; });
}

Targets TargetsInBody(std::string_view text) {
  if (!markdown::MayHaveLinks(text)) return {};
  return (BlocksMatter(text) ? markdown::Read(text) : markdown::ReadInline(text)).targets;
}

Targets TargetsInMdx(std::string_view text) {
  return markdown::Read(text, markdown::Dialect::kMdx).targets;
}

Targets TargetsInValue(std::string_view text) {
  return markdown::MayHaveLinks(text) ? markdown::ReadInline(text).targets : Targets();
}

Targets TargetOfCard(std::string_view text) {
  if (text.empty() || Trim(text) != text) return {};
  return {{{0, text.size()}, LinkKind::kPath, '\0', /*embed=*/true}};
}

// The quote mark that closes the string which opens at `at`, or the end of the text.
size_t ClosingQuote(std::string_view text, size_t at) {
  const char quote = text[at++];
  while (at < text.size() && text[at] != quote) at += text[at] == '\\' ? 2 : 1;
  return std::min(at, text.size());
}

std::string_view TextBefore(std::string_view text, size_t at) {
  text = text.substr(0, at);
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

// Whether the string from `open` to `close` is the whole first argument of a function of files.
bool IsFileArgument(std::string_view formula, size_t open, size_t close) {
  constexpr auto kFunctions = std::to_array<std::string_view>({"link", "hasLink", "file", "image"});
  std::string_view before = TextBefore(formula, open);
  const char after = yaml::At(formula, yaml::SkipSpaces(formula, close + 1));
  if (!before.ends_with('(') || (after != ')' && after != ',')) return false;
  before.remove_suffix(1);
  const std::string_view name = before.substr(before.find_last_of(" \t\r\n()[,.!+&|=<>\"'") + 1);
  return std::ranges::find(kFunctions, name) != kFunctions.end();
}

// link("Name") and its like, and any string that is a wikilink.
Targets TargetsInFormula(std::string_view formula) {
  const auto range_of = [&](std::string_view part) {
    const auto begin = part.empty() ? 0 : static_cast<size_t>(part.data() - formula.data());
    return markdown::Range{begin, begin + part.size()};
  };
  Targets targets;
  for (size_t open = 0; (open = formula.find_first_of("\"'", open)) != std::string_view::npos;) {
    const size_t close = ClosingQuote(formula, open);
    const std::string_view string = formula.substr(open + 1, close - open - 1);
    Wikilink link;
    if (const auto written = ParseWikilink(string)) {
      link = *written;
    } else if (IsFileArgument(formula, open, close) &&
               string.find("://") == std::string_view::npos) {
      link = SplitWikilink(string);
    }
    if (!link.target.empty()) {
      targets.push_back({range_of(link.target), LinkKind::kWiki, formula[open], /*embed=*/false,
                         range_of(link.heading), range_of(link.alias)});
    }
    open = close + 1;
  }
  return targets;
}

void VisitText(Passage passage, TargetFinder find, const PassageVisitor& visit) {
  passage.targets = find(passage.text);
  if (!passage.targets.empty()) visit(passage);
}

// Each value at or below `node`. `place` tells where `node` is.
void VisitValues(const yaml::Node& node, Passage place, TargetFinder find,
                 const PassageVisitor& visit) {
  place.copy = place.copy || node.alias;
  if (node.kind == yaml::Node::Kind::kScalar && !node.scalar.empty()) {
    place.text = node.scalar;
    place.scalar = &node;
    return VisitText(std::move(place), find, visit);
  }
  place.in_flow = place.in_flow || node.flow;
  const size_t step = node.kind == yaml::Node::Kind::kMap ? 2 : 1;
  for (size_t i = step - 1; i < node.children.size(); i += step) {
    VisitValues(node.children[i], place, find, visit);
  }
}

void VisitMarkdown(std::string_view text, TargetFinder find_in_body, const PassageVisitor& visit) {
  const Fences fences = FindFences(text);
  const FrontMatter front = ReadFrontMatter(text, fences);
  const std::vector<yaml::Node>& nodes = front.map.children;
  for (size_t i = 0; i < nodes.size(); i += 2) {
    const Passage place{.property = nodes[i].scalar, .in_flow = front.map.flow};
    if (!front.IsBroken(i / 2)) {
      VisitValues(nodes[i + 1], place, TargetsInValue, visit);
      continue;
    }
    for (const yaml::Node& entry : nodes[i + 1].children) {
      VisitText({.text = entry.scalar, .property = place.property, .offset = entry.begin},
                TargetsInValue, visit);
    }
  }
  if (front.flaw && nodes.empty()) {  // It is no map, and most likely prose between two rules.
    VisitText({.text = text.substr(fences.yaml_begin, fences.yaml_end - fences.yaml_begin),
               .offset = fences.yaml_begin},
              find_in_body, visit);
  }
  VisitText({.text = text.substr(fences.body), .offset = fences.body}, find_in_body, visit);
}

// The JSON string that opens at `open`.
yaml::Node JsonStringAt(std::string_view text, size_t open) {
  const size_t end = std::min(ClosingQuote(text, open) + 1, text.size());
  const Json value =
      Json::parse(text.substr(open, end - open), nullptr, /*allow_exceptions=*/false);
  return {.plain = false,
          .begin = open,
          .end = end,
          .scalar = value.is_string() ? value.get<std::string>() : ""};
}

// A JSON parser would not tell where a string lies, and keys are all that need be known.
void VisitCanvas(std::string_view text, const PassageVisitor& visit) {
  std::string_view key;
  for (size_t open = 0; (open = text.find('"', open)) != std::string_view::npos;) {
    const size_t end = std::min(ClosingQuote(text, open) + 1, text.size());
    const std::string_view written = text.substr(open, end - open);
    const bool is_file = key == R"("file")" || key == R"("background")";
    if ((is_file || key == R"("text")") && TextBefore(text, open).ends_with(':')) {
      VisitValues(JsonStringAt(text, open), {}, is_file ? TargetOfCard : TargetsInBody, visit);
    }
    key = written;
    open = end;
  }
}

void VisitBase(std::string_view text, const PassageVisitor& visit) {
  const yaml::Reading base = yaml::Read(text, yaml::BomSize(text), 1, yaml::Dialect::kDocument);
  if (!base.fault) return VisitValues(base.root, {}, TargetsInFormula, visit);
  for (size_t at = 0; at < text.size(); at = yaml::NextLine(text, at)) {
    VisitText({.text = text.substr(at, yaml::LineEnd(text, at) - at), .offset = at},
              TargetsInFormula, visit);
  }
}

}  // namespace

void ForEachPassage(std::string_view path, std::string_view text, const PassageVisitor& visit) {
  switch (LinkFileAt(path).value_or(LinkFile::kMarkdown)) {
    case LinkFile::kMarkdown:
      return VisitMarkdown(text, TargetsInBody, visit);
    case LinkFile::kMdx:
      return VisitMarkdown(text, TargetsInMdx, visit);
    case LinkFile::kCanvas:
      return VisitCanvas(text, visit);
    case LinkFile::kBase:
      return VisitBase(text, visit);
  }
}

std::optional<yaml::Node> SubpathOfCard(std::string_view text, const Passage& passage) {
  if (passage.scalar == nullptr || passage.targets.front().kind != LinkKind::kPath) return {};
  std::string key;
  for (size_t at = passage.scalar->end;
       (at = text.find_first_of("\"}", at)) != std::string_view::npos && text[at] == '"';) {
    yaml::Node string = JsonStringAt(text, at);
    if (key == "subpath" && string.scalar.starts_with('#')) return string;
    key = string.scalar;
    at = string.end;
  }
  return std::nullopt;
}

void ForEachPassage(const Note& note, const PassageVisitor& visit) {
  for (const Property& property : note.properties) {
    VisitValues(property.value, {.property = property.key}, TargetsInValue, visit);
  }
  VisitText({.text = note.body}, TargetsInBody, visit);
}

}  // namespace datanotes
