#include "vault/yaml/splicer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "vault/yaml/align.h"

namespace datanotes::yaml {
namespace {

char QuoteOf(std::string_view text, const Node& node) {
  const char first = At(text, node.begin);
  return node.kind == Node::Kind::kScalar && !node.plain && (first == '"' || first == '\'') ? first
                                                                                            : '\0';
}

bool IsBlockScalar(std::string_view text, const Node& node) {
  const char first = At(text, node.begin);
  return !node.plain && (first == '|' || first == '>');
}

// Past the comma of the flow entry that has this `end`, if it has one.
size_t AfterComma(std::string_view text, size_t end) {
  const size_t comma = SkipBlank(text, end);
  return At(text, comma) == ',' ? comma + 1 : end;
}

// What Align compares: a map's keys, or a list's items as JSON.
std::vector<std::string> Labels(const Entries& entries) {
  std::vector<std::string> labels;
  labels.reserve(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    labels.push_back(entries.is_map() ? entries.key(i).scalar : Dump(ToJson(entries.value(i))));
  }
  return labels;
}

std::vector<std::string> Labels(const Json& value) {
  std::vector<std::string> labels;
  labels.reserve(value.size());
  for (auto it = value.begin(); it != value.end(); ++it) {
    labels.push_back(value.is_object() ? it.key() : Dump(*it));
  }
  return labels;
}

}  // namespace

void Splicer::Assign(const Entries& entries, size_t index, const Json& value, Strings strings,
                     const std::vector<bool>& dropped) {
  const Node& node = entries.value(index);
  if (ReadsAs(node, value)) return;
  if (!CanReshape(entries, node, value)) return Replace(entries, index, value, strings);
  const Entries inner(text_, node);
  const Reshaping change = Compare(inner, value, strings, dropped);
  if (node.flow) return ReshapeFlow(inner, change);
  if (value.empty()) {
    const size_t at = entries.AfterIndicator(index);
    Put(at, at, value.is_array() ? " []" : " {}");
  }
  ReshapeBlock(inner, change, /*root=*/false);
}

bool Splicer::CanReshape(const Entries& parent, const Node& node, const Json& value) const {
  const bool list = node.kind == Node::Kind::kList;
  if (node.kind == Node::Kind::kScalar || node.alias || node.IsPlaceholder() ||
      !(list ? value.is_array() : value.is_object())) {
    return false;
  }
  if (!node.flow) return StartsLine(text_, node.begin) || !value.empty();
  const auto any = [&](auto test) { return std::any_of(value.begin(), value.end(), test); };
  if (manner_ == Manner::kWary && list && any([](const Json& item) { return item.is_array(); })) {
    return false;
  }
  if (!node.children.empty()) {
    return list || node.begin != node.children.front().begin;  // [a: 1] has a map without braces.
  }
  // Empty brackets show no taste for flow style, which suits only a list of scalars.
  return parent.node().flow ||
         (list && !any([](const Json& item) { return item.is_structured(); }));
}

Reshaping Splicer::Compare(const Entries& entries, const Json& value, Strings strings,
                           const std::vector<bool>& dropped) {
  std::vector<std::pair<size_t, size_t>> pairs;
  if (dropped.empty()) pairs = Align(Labels(entries), Labels(value));
  for (size_t i = 0; i < dropped.size(); ++i) {
    if (!dropped[i]) pairs.emplace_back(i, pairs.size());
  }
  pairs.emplace_back(entries.size(), value.size());
  Reshaping change{.erased = std::vector<bool>(entries.size())};
  size_t old_at = 0;
  size_t new_at = 0;
  auto next = value.begin();
  const auto assign_next = [&] {
    Assign(entries, old_at++, *next++, strings);
    ++new_at;
  };
  for (const auto& [old_stop, new_stop] : pairs) {
    // An item that takes another's place is an edit of it.
    while (!entries.is_map() && old_at < old_stop && new_at < new_stop) assign_next();
    for (; old_at < old_stop; ++old_at) change.erased[old_at] = true;
    for (; new_at < new_stop; ++new_at, ++next) {
      change.additions.push_back(
          {old_at, entries.is_map() ? &next.key() : nullptr, &*next, strings});
    }
    if (old_at < entries.size()) assign_next();
  }
  return change;
}

void Splicer::Replace(const Entries& entries, size_t index, const Json& value, Strings strings) {
  const Node& node = entries.value(index);
  const size_t after = entries.AfterIndicator(index);
  Style style = StyleFor(strings);
  style.in_flow = entries.node().flow;
  // Quotes are kept where they show a taste, and not just the need of the old value.
  const char quote = QuoteOf(text_, node);
  if (quote != '\0' && WriteInline(node.scalar, style).front() != quote) style.quote = quote;
  if (style.in_flow) {
    const std::string text = WriteInline(value, style);
    if (entries.is_map() && after == entries.key(index).end) {  // A key with no colon.
      const Node& key = entries.key(index);
      return Put(key.begin, node.end, WriteKey(key.scalar, style) + ": " + text);
    }
    return Put(node.begin, node.end, node.begin == after && entries.is_map() ? ' ' + text : text);
  }
  Written written =
      WriteBlock(value, ColumnOf(text_, entries.Begin(index)), !entries.is_map(), style);
  const bool absent = node.begin == node.end;
  const bool block = IsBlockScalar(text_, node) || (node.kind != Node::Kind::kScalar && !node.flow);
  if (!absent && !block && written.lines.empty()) {
    return Put(node.begin, node.end, std::move(written.head));
  }
  // The head goes on the indicator's line, before any comment, and the old value's lines go.
  size_t head_end = node.end;
  if (EndsLine(text_, after)) {
    head_end = after;
  } else if (IsBlockScalar(text_, node)) {
    head_end = std::min(text_.find_first_of(" \t\r\n", node.begin), node.end);
  }
  const size_t rest = SkipSpaces(text_, head_end);
  if (absent && At(text_, rest) != '#') head_end = rest;
  Put(after, head_end, written.head.empty() ? "" : ' ' + written.head);
  const size_t next_line = NextLine(text_, node.end);
  if (node.end > head_end) {
    Put(std::max(NextLine(text_, head_end), LineStart(text_, node.begin)), next_line);
  }
  if (!written.lines.empty()) PutLines(next_line, std::move(written.lines));
}

void Splicer::ReshapeRoot(const Node& root, const Reshaping& change) {
  const Entries entries(text_, root);
  if (entries.size() > 0) {
    const bool emptied =
        change.additions.empty() &&
        std::find(change.erased.begin(), change.erased.end(), false) == change.erased.end();
    // A closing `...` needs something to close.
    if (emptied && manner_ == Manner::kWary) return Put(root.begin, root.end, "{}");
    return root.flow ? ReshapeFlow(entries, change) : ReshapeBlock(entries, change, /*root=*/true);
  }
  if (change.additions.empty()) return;
  if (root.end > root.begin) {
    const bool alone =
        StartsLine(text_, root.begin) && SkipSpaces(text_, root.end) == LineEnd(text_, root.end);
    Put(root.begin, alone ? NextLine(text_, root.end) : root.end);
  }
  ReshapeBlock(entries, change, /*root=*/true);
}

void Splicer::ReshapeBlock(const Entries& entries, const Reshaping& change, bool root) {
  const size_t count = entries.size();
  size_t column = count == 0 ? 0 : SIZE_MAX;
  for (size_t i = 0; i < count && !change.additions.empty(); ++i) {
    column = std::min(column, ColumnOf(text_, entries.Begin(i)));
  }
  // New items of a list such as `- {name: x}` look like the others.
  const bool inline_items = count > 0 && !entries.is_map() && entries.value(count - 1).flow &&
                            entries.value(count - 1).kind == Node::Kind::kMap;
  for (auto it = change.additions.begin(); it != change.additions.end();) {
    const size_t before = it->before;
    std::string lines;
    for (; it != change.additions.end() && it->before == before; ++it) {
      const Style style = StyleFor(it->strings);
      std::string entry = inline_items ? fmt::format("{:{}}- {}{}", "", column,
                                                     WriteInline(*it->value, style), line_break_)
                                       : WriteEntry(it->key, *it->value, column, style);
      lines += entry.insert(LineEnd(entry, 0), it->comment);
    }
    if (root && before == count) {
      // A document may end with a `...` line.
      const size_t last = SkipBlank(text_, entries.node().end);
      PutLines(text_.substr(last).starts_with("...") ? last : text_.size(), std::move(lines));
    } else if (before > 0) {
      PutLines(entries.AfterComments(before - 1), std::move(lines));
    } else if (const size_t first = entries.Begin(0); StartsLine(text_, first)) {
      PutLines(LineStart(text_, first), std::move(lines));
    } else {
      Put(first, first, lines.substr(column) + std::string(column, ' '));
    }
  }
  for (size_t i = 0; i < count; ++i) {
    if (!change.erased[i]) continue;
    const bool crowded = !change.additions.empty() && change.additions.front().before <= i + 1;
    EraseFromBlock(entries, i, i + 1 < count && !change.erased[i + 1] && !crowded);
  }
}

void Splicer::EraseFromBlock(const Entries& entries, size_t index, bool next_stays) {
  const size_t begin = entries.Begin(index);
  const size_t end = NextLine(text_, entries.End(index));
  if (StartsLine(text_, begin)) {
    Put(LineStart(text_, begin), manner_ == Manner::kWary ? entries.AfterComments(index) : end);
  } else if (next_stays && SkipSpaces(text_, end) == entries.Begin(index + 1)) {
    Put(begin, entries.Begin(index + 1));  // The next entry moves up to the outer list's dash.
  } else {
    Put(begin, LineEnd(text_, entries.End(index)));
  }
}

void Splicer::ReshapeFlow(const Entries& entries, const Reshaping& change) {
  size_t stop = entries.size();  // Just past the last entry that stays.
  while (stop > 0 && change.erased[stop - 1]) --stop;
  std::vector<std::string> tail;
  for (const Addition& addition : change.additions) {
    const Style style{.strings = addition.strings, .in_flow = true};
    std::string entry = addition.key == nullptr ? "" : WriteKey(*addition.key, style) + ": ";
    entry += WriteInline(*addition.value, style);
    if (addition.before >= stop) {
      tail.push_back(std::move(entry));
      continue;
    }
    const size_t at = entries.Begin(addition.before);
    entry += StartsLine(text_, at) ? fmt::format(",{}{:{}}", line_break_, "", ColumnOf(text_, at))
                                   : ", ";
    Put(at, at, std::move(entry));
  }
  if (stop == 0) {
    return Put(entries.node().begin + 1, entries.node().end - 1,
               fmt::format("{}", fmt::join(tail, ", ")));
  }
  // Neighbours on a line go as one, since together they may empty it.
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!change.erased[i]) continue;
    const size_t begin = entries.Begin(i);
    while (i + 1 < entries.size() && change.erased[i + 1] &&
           SkipSpaces(text_, AfterComma(text_, entries.End(i))) == entries.Begin(i + 1)) {
      ++i;
    }
    EraseFromFlow(begin, AfterComma(text_, entries.End(i)), i >= stop);
  }
  if (stop < entries.size() || !tail.empty()) EndFlow(entries, stop - 1, tail);
}

void Splicer::EraseFromFlow(size_t begin, size_t end, bool in_tail) {
  if (StartsLine(text_, begin) && EndsLine(text_, end)) {
    Put(LineStart(text_, begin), NextLine(text_, end));
  } else if (EndsLine(text_, end) || (in_tail && !StartsLine(text_, begin))) {
    Put(SkipSpacesBack(text_, begin), end);
  } else {
    Put(begin, SkipSpaces(text_, end));
  }
}

// Puts `tail` after the entry `last`, and leaves a final comma only if there was one.
void Splicer::EndFlow(const Entries& entries, size_t last, const std::vector<std::string>& tail) {
  const bool final_comma = At(text_, SkipBlank(text_, entries.End(entries.size() - 1))) == ',';
  const size_t begin = entries.Begin(last);
  const size_t end = entries.End(last);
  const size_t after = AfterComma(text_, end);
  const bool has_comma = after != end;
  if (!tail.empty() && StartsLine(text_, begin) && EndsLine(text_, after)) {
    const std::string indent(ColumnOf(text_, begin), ' ');
    const std::string separator = fmt::format(",{}{}", line_break_, indent);
    if (!has_comma) Put(end, end, ",");
    return PutLines(NextLine(text_, after),
                    fmt::format("{}{}{}{}", indent, fmt::join(tail, separator),
                                final_comma ? "," : "", line_break_));
  }
  for (const std::string& entry : tail) Put(end, end, ", " + entry);
  if (has_comma && !final_comma) Put(after - 1, after);
}

void Splicer::Rename(const Entries& map, size_t index, std::string_view key) {
  const Node& old = map.key(index);
  Put(old.begin, old.end,
      WriteKey(key, {.in_flow = map.node().flow, .quote = QuoteOf(text_, old)}));
}

std::string Splicer::Finish() { return ApplySplices(whole_, std::move(splices_)); }

Style Splicer::StyleFor(Strings strings) const {
  return {.strings = strings, .line_break = line_break_, .literals = manner_ == Manner::kNatural};
}

void Splicer::Put(size_t begin, size_t end, std::string text) {
  splices_.push_back({begin, end, std::move(text)});
}

void Splicer::PutLines(size_t at, std::string lines) {
  if (!StartsLine(text_, at) && !std::exchange(ended_last_line_, true))
    lines.insert(0, line_break_);
  Put(at, at, std::move(lines));
}

}  // namespace datanotes::yaml
