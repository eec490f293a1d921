// md4c finds the blocks, but is shown only an outline of the body: of each line, what decides its
// block. Its own reading of the rest gives no offsets, takes "$5 for [[a]] and $6" for math, and is
// quadratic in a paragraph's links and in a table's width.
#include "vault/markdown/blocks.h"

#include <md4c.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <new>
#include <string>
#include <utility>

#include "base/text.h"
#include "vault/markdown/wikilink.h"
#include "vault/yaml/lines.h"

namespace datanotes::markdown {
namespace {

// The size of the quote, list or heading mark that starts `text`, or 0.
size_t MarkSize(std::string_view text) {
  const char first = yaml::At(text, 0);
  if (first == '>') return 1;
  size_t size = 0;
  if (first == '-' || first == '+' || first == '*') {
    size = 1;
  } else if (first == '#') {
    while (yaml::At(text, size) == '#') ++size;
    if (size > 6) return 0;
  } else if (yaml::IsDigit(first)) {
    while (yaml::IsDigit(yaml::At(text, size))) ++size;
    if (yaml::At(text, size) != '.' && yaml::At(text, size) != ')') return 0;
    ++size;
  }
  return size == text.size() || yaml::IsSpace(text[size]) ? size : 0;
}

bool StartsFootnote(std::string_view text) {
  if (!text.starts_with("[^")) return false;
  const size_t close = text.find(']');
  return close != std::string_view::npos && text.substr(close).starts_with("]:");
}

// The column after `text`, if that starts at `column`.
size_t ColumnAfter(std::string_view text, size_t column = 0) {
  for (const char c : text) column += c == '\t' ? 4 - column % 4 : 1;
  return column;
}

// The run of marks with which `content` could open or close a fence. Empty if it has none.
std::string_view FenceOf(std::string_view content) {
  if (!content.starts_with("```") && !content.starts_with("~~~")) return {};
  const std::string_view fence = content.substr(0, content.find_first_not_of(content.front()));
  const bool is_span = fence[0] == '`' && content.find('`', fence.size()) != std::string_view::npos;
  return is_span ? std::string_view() : fence;
}

// A bullet that awaits its text. To CommonMark it underlines the prose above, but not to Obsidian.
bool IsEmptyBullet(std::string_view marks) {
  const std::string_view last =
      marks.substr(std::min(marks.find_first_not_of(" \t>"), marks.size()));
  return last.size() > 1 && Trim(last) == "-";
}

// md4c 0.4 lets a fence or HTML start a block where it is indented as code, if prose precedes it.
// That block would swallow the rest of the note. This follows the lines to tell which are so.
class Margin {
 public:
  // Takes each line in turn, as its marks and what follows them.
  bool IsIndentedAsCode(std::string_view marks, std::string_view content) {
    const size_t column = ColumnAfter(marks);
    const size_t first = marks.find_first_not_of(" \t>");
    const bool marked = first != std::string_view::npos;
    const bool after_blank = std::exchange(blank_, !marked && content.empty());
    if (blank_) return false;
    const std::string_view fence = FenceOf(content);
    const size_t indent = ColumnAfter(marks.substr(0, first));
    if (StartsFootnote(content)) {
      list_ = column + 4;
    } else if (marked && marks[first] != '#') {
      list_ = column + (content.empty() ? 1 : 0);
    } else if (marked || after_blank || !fence.empty() || !fence_.empty()) {
      list_ = std::min(list_, indent);  // Only prose that goes on may stand left of its item.
    }
    const size_t quotes = marks.rfind('>') + 1;
    const size_t margin =
        std::max(list_, quotes > 0 ? ColumnAfter(marks.substr(0, quotes)) + 1 : 0);
    if (indent < fence_margin_) fence_ = {};
    if (column >= margin + 4) return true;
    if (fence_.empty()) {
      fence_ = fence;
      fence_margin_ = std::min(margin, column);
    } else if (!marked && fence == content && fence.starts_with(fence_)) {
      fence_ = {};
    }
    return false;
  }

 private:
  size_t list_ = 0;          // No open list item holds its text further right.
  bool blank_ = true;        // The last line was.
  std::string_view fence_;   // The open one, if any.
  size_t fence_margin_ = 0;  // A line that starts left of this ends it.
};

class Outline {
 public:
  struct Line {
    size_t start;  // In the body.
    size_t begin;  // Past its marks, which the outline has as they are.
    size_t end;
    size_t outline_end;
    bool hashes;  // Its last mark is a heading's.
  };

  Outline(std::string_view body, Dialect dialect) : dialect_(dialect) {
    constexpr size_t kUsualLines = 64;
    lines_.reserve(kUsualLines);
    text_.reserve(kUsualLines * 8);
    const bool only_feeds = body.find('\r') == std::string_view::npos;
    for (size_t at = 0; at < body.size();) {
      const size_t end =
          only_feeds ? std::min(body.find('\n', at), body.size()) : yaml::LineEnd(body, at);
      AddLine(body.substr(at, end - at), at);
      at = only_feeds ? end + 1 : yaml::NextLine(body, end);
    }
  }

  const std::string& text() const { return text_; }
  const std::vector<Line>& lines() const { return lines_; }

 private:
  void AddLine(std::string_view line, size_t offset) {
    size_t at = 0;
    bool hashes = false;
    for (size_t mark = 1; mark > 0 && at < line.size(); at += mark) {
      at = yaml::SkipSpaces(line, at);
      mark = hashes ? 0 : MarkSize(line.substr(at));
      hashes = hashes || (mark > 0 && line[at] == '#');
    }
    const std::string_view marks = line.substr(0, at);
    const std::string_view content =
        at < line.size() ? line.substr(at, yaml::SkipSpacesBack(line, line.size()) - at) : "";
    const bool indented = margin_.IsIndentedAsCode(marks, content) && dialect_ != Dialect::kMdx;
    if (content.empty() && IsEmptyBullet(marks)) {
      text_ += marks.substr(0, marks.find('-'));
      text_ += "- #";  // An empty heading fills it, and is no block.
    } else {
      text_ += marks;
      if (indented && (content.starts_with('<') || !FenceOf(content).empty())) text_ += 'x';
      if (!content.empty()) AddContent(content);
    }
    text_ += '\n';
    lines_.push_back({offset, offset + at, offset + line.size(), text_.size(), hashes});
  }

  // An 'x' stands for any prose.
  void AddContent(std::string_view content) {
    // A footnote holds what is indented by four, as this list item does.
    if (StartsFootnote(content)) text_ += "*   ";
    const char first = content.front();
    has_html_ = has_html_ || first == '<';
    if (const std::string_view fence = FenceOf(content); !fence.empty()) {
      text_ += fence;
      if (fence.size() < content.size()) text_ += 'x';
    } else if (first == '<' || (has_html_ && content.find('>') != std::string_view::npos)) {
      AddHtml(content);
    } else if ((first == '-' || first == '=' || first == '_' || first == '*') &&
               content.find_first_not_of("-=_* \t") == std::string_view::npos) {
      text_ += content;  // A rule, or a heading's underline.
    } else {
      text_ += 'x';
    }
  }

  // It may start or end a block of HTML.
  void AddHtml(std::string_view content) {
    const auto start = std::ssize(text_);
    text_ += content;
    std::transform(text_.begin() + start, text_.end(), text_.begin() + start, [](char c) {
      return c == '[' || c == ']' || c == '`' || c == '*' || c == '_' ? 'x' : c;
    });
  }

  Dialect dialect_;
  std::string text_;
  std::vector<Line> lines_;
  Margin margin_;
  bool has_html_ = false;
};

class BlockFinder {
 public:
  BlockFinder(std::string_view body, Dialect dialect) : body_(body), outline_(body, dialect) {}

  Layout Find(Dialect dialect) && {
    const auto on_span = [](MD_SPANTYPE /*type*/, void* /*detail*/, void* /*self*/) { return 0; };
    const MD_PARSER parser{
        .flags =
            MD_FLAG_NOHTMLSPANS | (dialect == Dialect::kMdx ? MD_FLAG_NOINDENTEDCODEBLOCKS : 0U),
        .enter_block = [](MD_BLOCKTYPE type, void* detail,
                          void* self) { return Call(self, &BlockFinder::Enter, type, detail); },
        .leave_block = [](MD_BLOCKTYPE type, void* /*detail*/,
                          void* self) { return Call(self, &BlockFinder::Leave, type); },
        .enter_span = on_span,
        .leave_span = on_span,
        .text = [](MD_TEXTTYPE /*type*/, const MD_CHAR* text, MD_SIZE /*size*/,
                   void* self) { return Call(self, &BlockFinder::Text, text); }};
    const std::string& text = outline_.text();
    if (md_parse(text.data(), static_cast<MD_SIZE>(text.size()), &parser, this) != 0) {
      throw std::bad_alloc();
    }
    return std::move(layout_);
  }

 private:
  static constexpr size_t kNoLine = SIZE_MAX;

  struct OpenItem {
    uint32_t index;  // A footnote has that of the item which holds it.
    size_t column;   // Of its mark.
  };

  // No exception may pass through md4c.
  template <typename Method, typename... Arguments>
  static int Call(void* self, Method method, Arguments... arguments) {
    try {
      (static_cast<BlockFinder*>(self)->*method)(arguments...);
      return 0;
    } catch (const std::exception&) {
      return -1;
    }
  }

  // The paragraphs of a tight list are not announced, so any other block ends one.
  void Enter(MD_BLOCKTYPE type, const void* detail) {
    EndBlock();
    type_ = type;
    if (type == MD_BLOCK_QUOTE) ++quotes_;
    if (type == MD_BLOCK_H) level_ = static_cast<const MD_BLOCK_H_DETAIL*>(detail)->level;
    if (type == MD_BLOCK_LI) EnterItem();
    if (type == MD_BLOCK_HR) PassLine(NextOf("-*_"));
  }

  void Leave(MD_BLOCKTYPE type) {
    const bool underlined = IsUnderlined();
    EndBlock();
    type_ = MD_BLOCK_P;
    if (underlined) PassLine(passed_);
    if (type == MD_BLOCK_QUOTE) --quotes_;
    if (type == MD_BLOCK_CODE && !open_items_.empty()) TakeFencesIntoItem();
    if (type == MD_BLOCK_LI) LeaveItem();
  }

  bool IsUnderlined() const {
    return type_ == MD_BLOCK_H && first_line_ != kNoLine && !outline_.lines()[first_line_].hashes;
  }

  // md4c tells where texts are, and no more. Whatever else it announces is the next thing of that
  // look in the outline.
  size_t NextOf(std::string_view characters) const {
    return std::min(outline_.text().find_first_of(characters, passed_), outline_.text().size() - 1);
  }

  const Outline::Line& MoveTo(size_t place) {
    const auto& lines = outline_.lines();
    while (line_ + 1 < lines.size() && lines[line_].outline_end <= place) ++line_;
    last_line_ = std::max(last_line_, line_);
    return lines[line_];
  }

  void PassLine(size_t place) { passed_ = MoveTo(place).outline_end; }

  // Counts on from the last call, so that a line of many marks is read once.
  size_t ColumnOf(const Outline::Line& line, size_t at) {
    if (counted_ <= line.start || counted_ > at) {
      counted_ = line.start;
      column_ = 0;
    }
    column_ = ColumnAfter(body_.substr(counted_, at - counted_), column_);
    counted_ = at;
    return column_;
  }

  void EnterItem() {
    const size_t place = NextOf("-+*0123456789");
    const Outline::Line& line = MoveTo(place);
    const size_t mark =
        line.start + place - (line_ == 0 ? 0 : outline_.lines()[line_ - 1].outline_end);
    uint32_t index = open_items_.empty() ? kNoListItem : open_items_.back().index;
    passed_ = place + 1;
    if (mark < line.begin) {
      const size_t size = MarkSize(body_.substr(mark, line.end - mark));
      passed_ = place + size;
      layout_.list_items.push_back({mark, yaml::SkipSpaces(body_, mark + size), line.end, index});
      index = static_cast<uint32_t>(layout_.list_items.size() - 1);
    }
    open_items_.push_back({index, ColumnOf(line, std::min(mark, line.begin))});
  }

  void LeaveItem() {
    const uint32_t index = open_items_.back().index;
    open_items_.pop_back();
    if (index != kNoListItem) layout_.list_items[index].end = outline_.lines()[last_line_].end;
  }

  // A fence is no text, and so only its indentation tells that the open item holds it.
  void TakeFencesIntoItem() {
    const auto& lines = outline_.lines();
    for (next_fence_ = std::max(next_fence_, last_line_ + 1); next_fence_ < lines.size();
         ++next_fence_) {
      const Outline::Line& line = lines[next_fence_];
      const std::string_view text = body_.substr(line.start, line.end - line.start);
      const size_t first = text.find_first_not_of(" \t>");
      if (first == std::string_view::npos) continue;
      if ((text[first] != '`' && text[first] != '~') ||
          ColumnOf(line, line.begin) < open_items_.back().column + 2) {
        break;
      }
      last_line_ = next_fence_;
    }
  }

  void Text(const MD_CHAR* text) {
    const std::string& outline = outline_.text();
    // Line breaks and indentation come from md4c's own constants.
    const std::less<> precedes;
    if (precedes(text, outline.data()) || !precedes(text, outline.data() + outline.size())) return;
    PassLine(static_cast<size_t>(text - outline.data()));
    if (type_ != MD_BLOCK_CODE && first_line_ == kNoLine) first_line_ = line_;
  }

  void EndBlock() {
    if (first_line_ == kNoLine) return;
    const size_t first = std::exchange(first_line_, kNoLine);
    if (type_ == MD_BLOCK_HTML) return Add(Block::Kind::kHtml, first, line_);
    size_t rule = first + 1;
    while (rule <= line_ && !IsTableRule(outline_.lines()[rule])) ++rule;
    if (rule > line_) {
      return Add(type_ == MD_BLOCK_H ? Block::Kind::kHeading : Block::Kind::kParagraph, first,
                 line_);
    }
    if (rule - 1 > first) Add(Block::Kind::kParagraph, first, rule - 2);
    for (size_t row = rule - 1; row <= line_; ++row) {
      if (row != rule) AddCells(outline_.lines()[row]);
    }
  }

  void Add(Block::Kind kind, size_t first, size_t last) {
    const Outline::Line& line = outline_.lines()[first];
    const bool heading = kind == Block::Kind::kHeading;
    layout_.blocks.push_back({kind, line.begin, outline_.lines()[last].end, quotes_,
                              static_cast<uint8_t>(heading ? level_ : 0), heading && !line.hashes});
  }

  bool IsTableRule(const Outline::Line& line) const {
    const std::string_view text = body_.substr(line.begin, line.end - line.begin);
    return text.find_first_not_of("|-: \t") == std::string_view::npos &&
           text.find('|') != std::string_view::npos && text.find('-') != std::string_view::npos;
  }

  void AddCells(const Outline::Line& line) {
    const std::string_view row = body_.substr(0, line.end);
    for (size_t begin = line.begin, at = begin; begin < row.size();) {
      if (at >= row.size() || row[at] == '|') {
        if (at > begin) {
          layout_.blocks.push_back({Block::Kind::kCell, begin, std::min(at, row.size())});
        }
        begin = ++at;
      } else {
        at += row[at] == '\\' ? 2 : std::max<size_t>(WikilinkSize(row.substr(at)), 1);
      }
    }
  }

  std::string_view body_;
  Outline outline_;
  Layout layout_;
  MD_BLOCKTYPE type_ = MD_BLOCK_P;
  uint32_t quotes_ = 0;
  size_t first_line_ = kNoLine;  // Of the open block.
  size_t line_ = 0;              // Of the latest text or mark.
  size_t passed_ = 0;            // The outline before this has been accounted for.
  unsigned level_ = 0;           // Of the open heading.

  std::vector<OpenItem> open_items_;
  size_t last_line_ = 0;   // That the open items are known to hold.
  size_t next_fence_ = 0;  // The first line that has not been tried as a fence of theirs.
  size_t counted_ = 0;     // The offset whose column was last asked for.
  size_t column_ = 0;
};

}  // namespace

Layout FindLayout(std::string_view body, Dialect dialect) {
  return BlockFinder(body, dialect).Find(dialect);
}

}  // namespace datanotes::markdown
