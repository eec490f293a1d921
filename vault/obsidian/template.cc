#include "vault/obsidian/template.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/text.h"
#include "vault/note/front_matter.h"
#include "vault/obsidian/moment.h"
#include "vault/yaml/lines.h"
#include "vault/yaml/writer.h"

namespace datanotes {
namespace {

// YAML cannot read a {{placeholder}}, so each first becomes a plain word, and is filled in once it
// is known what it stands in.
class Placeholders {
 public:
  Placeholders(std::string_view text, const TemplateSettings& settings,
               const TemplateValues& values)
      : word_(fmt::format("x{:x}x", Digest(text))) {
    std::vector<yaml::Splice> splices;
    for (size_t at = 0; (at = text.find("{{", at)) != std::string_view::npos; ++at) {
      const size_t end = text.find_first_of("{}\r\n", at + 2);
      if (end == std::string_view::npos || !text.substr(end).starts_with("}}")) continue;
      if (!Add(text.substr(at + 2, end - at - 2), settings, values)) continue;
      splices.push_back({at, end + 2, fmt::format("{}{}x", word_, values_.size() - 1)});
    }
    marked_ = yaml::ApplySplices(text, std::move(splices));
  }

  std::string Fill() const {
    std::vector<yaml::Splice> scalars;
    const Fences fences = FindFences(marked_);
    if (fences.present() && !CheckReadable(marked_, fences)) {
      const FrontMatter front = ReadFrontMatter(marked_, fences);
      for (size_t i = 0; i < front.map.children.size(); ++i) {
        if (!front.IsBroken(i / 2)) FillScalars(front.map.children[i], front.map.flow, scalars);
      }
    }
    return FillText(yaml::ApplySplices(marked_, std::move(scalars))).text;
  }

 private:
  struct Filled {
    std::string text;
    bool has_title = false;
  };

  bool Add(std::string_view inside, const TemplateSettings& settings,
           const TemplateValues& values) {
    const size_t colon = std::min(inside.find(':'), inside.size());
    const std::string name = Fold(Trim(inside.substr(0, colon)));
    if (name == "title" && colon == inside.size()) {
      values_.push_back({std::string(values.title), true});
      return true;
    }
    if (name != "date" && name != "time") return false;
    std::string_view format = inside.substr(std::min(colon + 1, inside.size()));
    if (format.empty()) format = name == "date" ? settings.date_format : settings.time_format;
    values_.push_back({FormatAsMoment(values.now, values.zone, format)});
    return true;
  }

  Filled FillText(std::string_view text) const {
    Filled filled;
    for (size_t at = 0; (at = text.find(word_)) != std::string_view::npos;) {
      const size_t number = at + word_.size();
      const size_t end = text.find('x', number);
      const Filled& value =
          values_.at(ParseWhole<size_t>(text.substr(number, end - number)).value());
      filled.text.append(text.substr(0, at)).append(value.text);
      filled.has_title = filled.has_title || value.has_title;
      text.remove_prefix(end + 1);
    }
    filled.text += text;
    return filled;
  }

  void FillScalars(const yaml::Node& node, bool in_flow, std::vector<yaml::Splice>& splices) const {
    if (node.alias) return;
    for (const yaml::Node& child : node.children) FillScalars(child, in_flow || node.flow, splices);
    if (node.kind != yaml::Node::Kind::kScalar || node.scalar.find(word_) == std::string::npos) {
      return;
    }
    const char first = yaml::At(marked_, node.begin);
    if (!node.plain && first != '"' && first != '\'') return;  // A block takes any line as it is.
    const Filled filled = FillText(node.scalar);
    // A date or a year is meant as one.
    const bool bare = node.plain && !filled.has_title &&
                      (ParseInstant(filled.text) || ParseWhole<uint64_t>(filled.text)) &&
                      filled.text.find_first_not_of("0123456789-:T") == std::string::npos &&
                      !filled.text.starts_with('0');
    const yaml::Style style{.in_flow = in_flow, .quote = node.plain ? '\0' : first};
    splices.push_back(
        {node.begin, node.end, bare ? filled.text : yaml::WriteInline(filled.text, style)});
  }

  std::string word_;
  std::string marked_;
  std::vector<Filled> values_;
};

}  // namespace

std::string FillNoteTemplate(std::string_view text, const TemplateSettings& settings,
                             const TemplateValues& values) {
  return Placeholders(text, settings, values).Fill();
}

}  // namespace datanotes
