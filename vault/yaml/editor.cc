#include "vault/yaml/editor.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "vault/yaml/entries.h"
#include "vault/yaml/lines.h"
#include "vault/yaml/node.h"
#include "vault/yaml/reader.h"
#include "vault/yaml/splicer.h"

namespace datanotes::yaml {
namespace {

constexpr std::string_view kDocumentName = "metastore.yaml";

[[noreturn]] void RefuseEdit(const Path& path, std::string_view reason) {
  Fail(Code::kConstraint, "cannot change '{}' in {}: {}", fmt::join(path, "."), kDocumentName,
       reason);
}

struct Place {
  const Node* parent = nullptr;
  size_t index = 0;
  bool aliased = false;  // Its text lies under an anchor elsewhere.
};

std::optional<Place> Locate(std::string_view document, const Node& root, const Path& path) {
  std::optional<Place> place;
  const Node* node = &root;
  bool aliased = false;
  for (const std::string& step : path) {
    const Entries entries(document, *node);
    size_t index = entries.is_map() ? 0 : ParseWhole<size_t>(step).value_or(entries.size());
    while (entries.is_map() && index < entries.size() && entries.key(index).scalar != step) ++index;
    if (index >= entries.size()) return std::nullopt;
    aliased = aliased || node->alias;
    place = Place{node, index, aliased};
    node = &entries.value(index);
  }
  return place;
}

// The value that the first `steps` steps of `path` lead to, made if it is missing.
Json& Reach(Json& root, const Path& path, size_t steps) {
  Json* json = &root;
  for (const std::string& step : std::span(path).first(steps)) {
    const std::optional<size_t> index = ParseWhole<size_t>(step);
    if (json->is_null() && index == 0U) *json = Json::array();
    if (json->is_array() && index) {
      json = &(*json)[std::min(*index, json->size())];
    } else if (json->is_object() || json->is_null()) {
      json = &(*json)[step];
    } else {
      RefuseEdit(path, fmt::format("what should hold '{}' is not a map; make it one", step));
    }
  }
  return *json;
}

// Why `edited` will not do, if it does not read as `expected`.
std::optional<std::string> Misreading(std::string_view edited, const Json& expected) {
  if (edited.size() > kMaxMetastoreBytes) {
    return fmt::format("it would be larger than {} MB; shorten it", kMaxMetastoreBytes >> 20);
  }
  const Reading reading = Read(edited, BomSize(edited), 1, Dialect::kDocument);
  if (reading.fault) return "the result would not read, since " + reading.fault->reason;
  if (ReadsAs(reading.root, expected) || (reading.root.IsNull() && expected.empty())) {
    return std::nullopt;
  }
  return "other entries would change with it; write it in plain block style, without anchors";
}

// Makes `document`, which parses as `root`, read as `expected`.
std::string Rewrite(std::string_view document, const Node& root, const Json& expected,
                    const Path& path) {
  if (!expected.is_structured() ||
      (!root.IsNull() && expected.is_array() != (root.kind == Node::Kind::kList))) {
    RefuseEdit(path, "the document must be a map");
  }
  std::optional<std::string> reason;
  for (const Manner manner : {Manner::kNatural, Manner::kWary}) {
    Splicer splicer(document, document.size(), manner);
    Node top = {.kind = expected.is_array() ? Node::Kind::kList : Node::Kind::kMap,
                .begin = root.begin,
                .end = root.end};
    const Node& node = root.kind == Node::Kind::kScalar ? top : root;
    splicer.ReshapeRoot(node, splicer.Compare(Entries(document, node), expected, Strings::kText));
    std::string edited = splicer.Finish();
    reason = Misreading(edited, expected);
    if (!reason) return edited;
  }
  RefuseEdit(path, *reason);
}

// From just after an entry's colon or dash to the end of its last line or comment.
Splice ValueRegion(std::string_view text, const Place& place) {
  const Entries entries(text, *place.parent);
  if (place.parent->flow) return {entries.value(place.index).begin, entries.End(place.index)};
  const size_t after = entries.AfterComments(place.index);
  const size_t last = text.find_last_not_of("\r\n", after - 1) + 1;
  return {entries.AfterIndicator(place.index), std::max(last, entries.End(place.index))};
}

// Moves every line but the first from the column `from` to the column `to`.
std::string Reindent(std::string_view text, size_t from, size_t to, std::string_view line_break) {
  std::string out(text.substr(0, LineEnd(text, 0)));
  for (size_t end = LineEnd(text, 0); end < text.size();) {
    const size_t start = NextLine(text, end);
    end = LineEnd(text, start);
    const size_t spaces = std::min(text.find_first_not_of(' ', start), end) - start;
    out += line_break;
    if (start < end) out.append(std::max(spaces + to, from) - from, ' ');
    out += text.substr(start + spaces, end - start - spaces);
  }
  return out;
}

}  // namespace

std::string Set(std::string_view document, const Path& path, const Json& value) {
  const Node root = ParseDocument(document, kDocumentName);
  Json expected = ToJson(root);
  Reach(expected, path, path.size()) = value;
  return Rewrite(document, root, expected, path);
}

std::string Remove(std::string_view document, const Path& path) {
  const Node root = ParseDocument(document, kDocumentName);
  const std::optional<Place> place = Locate(document, root, path);
  if (!place) return std::string(document);
  Json expected = ToJson(root);
  Json& parent = Reach(expected, path, path.size() - 1);
  if (parent.is_array()) {
    parent.erase(place->index);
  } else {
    parent.erase(path.back());
  }
  return Rewrite(document, root, expected, path);
}

std::string RenameKey(std::string_view document, const Path& path, std::string_view key) {
  const Node root = ParseDocument(document, kDocumentName);
  const std::optional<Place> place = Locate(document, root, path);
  if (!place || path.back() == key) return std::string(document);
  if (place->parent->kind != Node::Kind::kMap) RefuseEdit(path, "an item of a list has no key");
  if (place->parent->Find(key) != nullptr) {
    RefuseEdit(path, fmt::format("the key '{}' is taken; choose another", key));
  }
  Node renamed = *place->parent;
  renamed.children[2 * place->index].scalar = key;
  Json expected = ToJson(root);
  Reach(expected, path, path.size() - 1) = ToJson(renamed);
  if (place->aliased) return Rewrite(document, root, expected, path);

  Splicer splicer(document, document.size(), Manner::kNatural);
  splicer.Rename(Entries(document, *place->parent), place->index, key);
  std::string edited = splicer.Finish();
  if (const auto reason = Misreading(edited, expected)) RefuseEdit(path, *reason);
  return edited;
}

std::string Copy(std::string_view document, const Path& path, std::string_view source,
                 const Path& source_path) {
  const Node source_root = ParseDocument(source, kDocumentName);
  const std::optional<Place> from = Locate(source, source_root, source_path);
  if (!from) RefuseEdit(source_path, "there is no such entry to copy");
  const Entries source_entries(source, *from->parent);
  std::string plain = Set(document, path, ToJson(source_entries.value(from->index)));

  // The value is right. Its text as written takes its place wherever that reads the same.
  const Node root = ParseDocument(plain, kDocumentName);
  const std::optional<Place> to = Locate(plain, root, path);
  if (!to || to->aliased) return plain;
  const Splice written = ValueRegion(source, *from);
  Splice splice = ValueRegion(plain, *to);
  splice.text =
      Reindent(source.substr(written.begin, written.end - written.begin),
               ColumnOf(source, source_entries.Begin(from->index)),
               ColumnOf(plain, Entries(plain, *to->parent).Begin(to->index)), LineBreakOf(plain));
  if (from->parent->flow && !to->parent->flow) splice.text.insert(0, " ");
  std::string copied = ApplySplices(plain, {splice});
  return Misreading(copied, ToJson(root)) ? plain : copied;
}

}  // namespace datanotes::yaml
