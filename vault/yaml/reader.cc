#include "vault/yaml/reader.h"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "vault/yaml/events.h"
#include "vault/yaml/lines.h"
#include "vault/yaml/source.h"

namespace datanotes::yaml {
namespace {

const char* Chars(const yaml_char_t* text) { return reinterpret_cast<const char*>(text); }

// Whether a list that is written as `written` is a link. [[1, 2]] and [["a"]] are data.
bool IsUnquotedLink(const Node& list, std::string_view written) {
  if (!written.starts_with("[[") || !written.ends_with("]]") ||
      written.find_first_of("[]\r\n", 2) != written.size() - 2) {
    return false;
  }
  const std::vector<Node>& parts = list.children.front().children;
  const auto all = [&](auto test) { return std::all_of(parts.begin(), parts.end(), test); };
  if (all([](const Node& part) { return !part.plain || part.kind == Node::Kind::kMap; })) {
    return !parts.empty() && std::string_view("{\"'").find(written[2]) == std::string_view::npos;
  }
  return parts.size() == 1 || !all([](const Node& part) { return ToJson(part).is_number(); });
}

const Node* FindRepeatedKey(const Node& map) {
  std::vector<const Node*> keys;
  keys.reserve(map.children.size() / 2);
  for (size_t i = 0; i < map.children.size(); i += 2) keys.push_back(&map.children[i]);
  std::stable_sort(keys.begin(), keys.end(),
                   [](const Node* a, const Node* b) { return a->scalar < b->scalar; });
  const auto twin = std::adjacent_find(keys.begin(), keys.end(), [](const Node* a, const Node* b) {
    return a->scalar == b->scalar;
  });
  return twin == keys.end() ? nullptr : twin[1];
}

// Builds the tree from events, without recursion.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, Source& source, int line, Dialect dialect)
      : text_(text), source_(source), first_line_(line), dialect_(dialect) {}

  Reading Build() {
    Events events(source_.input());
    while (!reading_.fault) {
      const yaml_event_t* event = events.Next();
      if (event == nullptr) {
        reading_.fault = events.Describe();
        reading_.fault->line += first_line_;
      } else if (event->type == YAML_STREAM_END_EVENT) {
        break;
      } else {
        Take(*event);
      }
    }
    if (!reading_.fault && dialect_ == Dialect::kFrontMatter && !unnamed_.empty()) {
      line_ = unnamed_.begin()->second;
      RefuseSign(unnamed_.begin()->first);
    }
    return std::move(reading_);
  }

  size_t links() const { return links_; }

 private:
  struct Open {
    Node* node;  // Stays put, since its parent gains no child until it is closed.
    std::string anchor;
  };

  void Take(const yaml_event_t& event) {
    line_ = first_line_ + static_cast<int>(event.start_mark.line);
    switch (event.type) {
      case YAML_DOCUMENT_START_EVENT:
        if (std::exchange(started_, true)) Refuse("a second document starts here; remove it");
        return;
      case YAML_SCALAR_EVENT:
        return TakeScalar(event);
      case YAML_ALIAS_EVENT:
        return TakeAlias(event);
      case YAML_SEQUENCE_START_EVENT: {
        const auto& list = event.data.sequence_start;
        return Start(Add(event, list.anchor, list.tag), Node::Kind::kList,
                     list.style == YAML_FLOW_SEQUENCE_STYLE, list.anchor);
      }
      case YAML_MAPPING_START_EVENT: {
        const auto& map = event.data.mapping_start;
        return Start(Add(event, map.anchor, map.tag), Node::Kind::kMap,
                     map.style == YAML_FLOW_MAPPING_STYLE, map.anchor);
      }
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        return Close(event);
      default:
        return;
    }
  }

  Node& Add(const yaml_event_t& event, const yaml_char_t* anchor, const yaml_char_t* tag) {
    Node& node = open_.empty() ? reading_.root : open_.back().node->children.emplace_back();
    node.line = line_;
    node.begin = source_.OffsetOf(event.start_mark.index);
    node.end = source_.OffsetOf(event.end_mark.index);
    if (anchor == nullptr && tag == nullptr) return node;
    if (tag != nullptr && (dialect_ == Dialect::kFrontMatter ||
                           !std::string_view(Chars(tag)).starts_with("tag:yaml.org"))) {
      RefuseSign(node.begin);
    }
    while (At(text_, node.begin) == '&' || At(text_, node.begin) == '!') {
      if (text_[node.begin] == '&') unnamed_.emplace(node.anchor = node.begin, line_);
      const size_t after = std::min(text_.find_first_of(" \t\r\n", node.begin), node.end);
      if (after <= node.begin) break;
      node.begin = std::min(SkipBlank(text_, after), node.end);
    }
    return node;
  }

  void TakeScalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    Node& node = Add(event, scalar.anchor, scalar.tag);
    node.scalar.assign(Chars(scalar.value), scalar.length);
    node.plain = scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                 (scalar.tag == nullptr || std::string_view(Chars(scalar.tag)) != YAML_STR_TAG);
    source_.Unmask(node.scalar, Written(node));
    // In brackets, libyaml drops the '?' of `?a`, which YAML 1.2 keeps.
    if (!open_.empty() && open_.back().node->flow && At(text_, node.begin - 1) == '?' &&
        node.end > node.begin) {
      Refuse(
          "YAML readers disagree about a leading '?' in brackets; put the text in double quotes");
    }
    if (scalar.style == YAML_LITERAL_SCALAR_STYLE || scalar.style == YAML_FOLDED_SCALAR_STYLE) {
      node.end = BlockScalarEnd(node);
    } else if (node.begin == node.end && scalar.anchor == nullptr) {
      PlaceAfterKey(node);
    }
    if (scalar.anchor != nullptr) Remember(Chars(scalar.anchor), node);
  }

  // The end mark lies past the blank lines that follow, which are the scalar's only if it has them.
  size_t BlockScalarEnd(const Node& node) const {
    std::string_view value = node.scalar;
    if (value.ends_with('\n')) value.remove_suffix(1);
    if (node.scalar.empty() || !Trim(value.substr(value.rfind('\n') + 1)).empty()) {
      return LineEnd(text_, text_.find_last_not_of(" \t\r\n", node.end - 1));
    }
    const size_t end = SkipSpacesBack(text_, node.end);
    if (!IsBreak(text_[end - 1])) return node.end;
    return end - (text_.substr(0, end).ends_with("\r\n") ? 2 : 1);
  }

  // libyaml may put an absent value at the next token.
  void PlaceAfterKey(Node& value) const {
    if (open_.empty()) return;
    const Node& map = *open_.back().node;
    if (map.kind != Node::Kind::kMap || map.children.size() % 2 != 0) return;
    const Node& key = map.children[map.children.size() - 2];
    const size_t colon = SkipBlank(text_, key.end);
    value.begin = value.end = At(text_, colon) == ':' ? colon + 1 : key.end;
    value.line = key.line;
  }

  void TakeAlias(const yaml_event_t& event) {
    Node& node = Add(event, nullptr, nullptr);
    const auto found = anchors_.find(Chars(event.data.alias.anchor));
    if (found == anchors_.end()) return RefuseSign(node.begin);
    if (!Afford(found->second, open_.size())) return;
    Node copy = found->second;
    unnamed_.erase(copy.anchor);
    copy.alias = true;
    copy.line = node.line;
    copy.begin = node.begin;
    copy.end = node.end;
    node = std::move(copy);
  }

  void Start(Node& node, Node::Kind kind, bool flow, const yaml_char_t* anchor) {
    if (open_.size() >= kMaxNesting) return RefuseNesting();
    node.kind = kind;
    node.flow = flow;
    node.children.reserve(open_.empty() ? 24 : 2);
    open_.push_back({&node, anchor == nullptr ? "" : Chars(anchor)});
  }

  void Close(const yaml_event_t& event) {
    const Open open = std::move(open_.back());
    open_.pop_back();
    Node& node = *open.node;
    // Without a closing bracket, the end mark lies past the comments that follow.
    const bool bracketed = event.end_mark.index > event.start_mark.index;
    if (bracketed || node.children.empty()) {
      node.end = source_.OffsetOf(event.end_mark.index);
    } else {
      node.end = std::max(node.begin, node.children.back().end);
    }
    if (node.kind == Node::Kind::kMap) {
      if (!open_.empty() || dialect_ == Dialect::kDocument) CheckKeys(node);
    } else if (dialect_ == Dialect::kFrontMatter && IsUnquotedLink(node, Written(node))) {
      node.kind = Node::Kind::kScalar;
      KeepAsWritten(node);
      ++links_;
    }
    if (!open.anchor.empty()) Remember(open.anchor, node);
  }

  void CheckKeys(Node& map) {
    for (size_t i = 0; i < map.children.size(); i += 2) {
      if (map.children[i].kind == Node::Kind::kScalar) continue;
      if (!open_.empty()) return KeepAsWritten(map);
      line_ = map.children[i].line;
      return Refuse("a key is a list or a map; put it in double quotes");
    }
    if (const Node* key = FindRepeatedKey(map)) {
      line_ = key->line;
      Refuse(fmt::format("the key '{}' is repeated; keep one", CutUtf8(key->scalar, 80)));
    }
  }

  void KeepAsWritten(Node& node) const {
    node.scalar = Written(node);
    node.children = std::vector<Node>();
  }

  void Remember(const std::string& anchor, const Node& node) {
    if (!reading_.fault && Afford(node, 0)) anchors_[anchor] = node;
  }

  // Charges for a copy of `node` at `depth`, since a few aliases can stand for a vast tree.
  bool Afford(const Node& node, size_t depth) {
    copied_ += sizeof(Node) / 4 + node.scalar.size();
    const size_t most = dialect_ == Dialect::kDocument ? kMaxMetastoreBytes : kMaxFrontMatterBytes;
    if (copied_ > most) {
      Refuse(fmt::format("its aliases stand for more than {} MB; use fewer", most >> 20));
    } else if (node.kind != Node::Kind::kScalar && depth >= kMaxNesting) {
      RefuseNesting();
    }
    return !reading_.fault &&
           std::all_of(node.children.begin(), node.children.end(),
                       [&](const Node& child) { return Afford(child, depth + 1); });
  }

  std::string_view Written(const Node& node) const {
    return text_.substr(node.begin, node.end - node.begin);
  }

  void Refuse(std::string reason) { reading_.fault = Fault{line_, std::move(reason)}; }
  void RefuseNesting() {
    Refuse(fmt::format("it is nested deeper than {} levels; flatten it", kMaxNesting));
  }
  void RefuseSign(size_t at) {
    Refuse(
        fmt::format("YAML takes a leading '{}' for an anchor, alias or tag; put the text in "
                    "double quotes",
                    At(text_, at)));
    reading_.fault->of_sharing = At(text_, at) != '!';
  }

  std::string_view text_;
  Source& source_;
  int first_line_;
  Dialect dialect_;
  int line_ = 0;
  bool started_ = false;
  size_t links_ = 0;
  size_t copied_ = 0;
  std::vector<Open> open_;
  std::unordered_map<std::string, Node> anchors_;
  std::map<size_t, int> unnamed_;  // The lines of the anchors that no alias has named, by offset.
  Reading reading_;
};

}  // namespace

Reading Read(std::string_view text, size_t begin, int line, Dialect dialect) {
  Source source(text, begin);
  Reading reading = TreeBuilder(text, source, line, dialect).Build();
  if (reading.fault && source.MaskNewerYaml())
    reading = TreeBuilder(text, source, line, dialect).Build();
  if (!reading.fault || dialect != Dialect::kFrontMatter) return reading;
  // A link such as [[@ada]] is not even a list to YAML. Masking is sound only if every mask turns
  // out to be a link, and none a part of some other text.
  const size_t masked = source.MaskLinks();
  if (masked == 0) return reading;
  TreeBuilder builder(text, source, line, dialect);
  Reading retry = builder.Build();
  return std::move(!retry.fault && builder.links() == masked ? retry : reading);
}

Node ParseDocument(std::string_view text, std::string_view name) {
  if (text.size() > kMaxMetastoreBytes) {
    Fail(Code::kTooBig, "{}:1: it is larger than {} MB; shorten it", name,
         kMaxMetastoreBytes >> 20);
  }
  if (const size_t bad = FindInvalidUtf8(text); bad != std::string_view::npos) {
    Fail(Code::kInvalid, "{}:{}: it is not UTF-8 text; save it with the encoding UTF-8", name,
         LineNumber(text, bad));
  }
  Reading reading = Read(text, BomSize(text), 1, Dialect::kDocument);
  if (reading.fault) {
    Fail(Code::kInvalid, "{}:{}: {}", name, reading.fault->line, reading.fault->reason);
  }
  return std::move(reading.root);
}

}  // namespace datanotes::yaml
