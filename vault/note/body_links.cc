#include "vault/note/body_links.h"

#include <md4c.h>

#include <algorithm>
#include <functional>
#include <new>
#include <optional>
#include <utility>

#include "vault/note/links.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

using yaml::At;

// Marks each byte of `body` that is in a code span or a fence.
std::vector<bool> MarkCode(std::string_view body) {
  struct Marks {
    std::string_view body;
    std::vector<bool> code;
  } marks{body, std::vector<bool>(body.size())};
  const auto on_block = [](MD_BLOCKTYPE /*type*/, void* /*detail*/, void* /*marks*/) { return 0; };
  const auto on_span = [](MD_SPANTYPE /*type*/, void* /*detail*/, void* /*marks*/) { return 0; };
  const auto on_text = [](MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* context) {
    auto& [whole, code] = *static_cast<Marks*>(context);
    // Line breaks and indentation come from md4c's own constants.
    const std::less<> precedes;
    if (type == MD_TEXT_CODE && !precedes(text, whole.data()) &&
        precedes(text, whole.data() + whole.size())) {
      std::fill_n(code.begin() + (text - whole.data()), size, true);
    }
    return 0;
  };
  // Indented text and HTML hold links like any prose.
  const MD_PARSER parser{.flags = MD_FLAG_NOINDENTEDCODEBLOCKS | MD_FLAG_NOHTML,
                         .enter_block = on_block,
                         .leave_block = on_block,
                         .enter_span = on_span,
                         .leave_span = on_span,
                         .text = on_text};
  if (md_parse(body.data(), static_cast<MD_SIZE>(body.size()), &parser, &marks) != 0) {
    throw std::bad_alloc();
  }
  return std::move(marks.code);
}

bool HasScheme(std::string_view target) {
  const size_t end =
      target.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+.-");
  return target.starts_with("//") || (end > 0 && At(target, end) == ':');
}

// The end of the destination that starts at `at`, by CommonMark's rules; npos if it has none.
size_t DestinationEnd(std::string_view body, size_t at, bool angled) {
  constexpr int kMaxParentheses = 32;
  for (int depth = 0; at < body.size() && depth <= kMaxParentheses; ++at) {
    const char c = body[at];
    if (c == '\\' && !yaml::IsBreak(At(body, at + 1))) {
      ++at;
    } else if (angled) {
      if (c == '>') return at;
      if (c == '<' || yaml::IsBreak(c)) break;
    } else if (static_cast<unsigned char>(c) <= ' ' || (c == ')' && depth == 0)) {
      return depth == 0 ? at : std::string_view::npos;
    } else if (c == '(' || c == ')') {
      depth += c == '(' ? 1 : -1;
    }
  }
  return std::string_view::npos;
}

// Past the optional title and the ')' that follow a destination; npos if they do not.
size_t SkipLinkTail(std::string_view body, size_t at) {
  at = yaml::SkipSpaces(body, at);
  const char open = At(body, at);
  if (open == '"' || open == '\'' || open == '(') {
    const char close = open == '(' ? ')' : open;
    for (++at; at < body.size() && body[at] != close && body[at] != open; ++at) {
      if (body[at] == '\\') ++at;
    }
    if (At(body, at) != close) return std::string_view::npos;
    at = yaml::SkipSpaces(body, at + 1);
  }
  return At(body, at) == ')' ? at + 1 : std::string_view::npos;
}

class LinkScanner {
 public:
  explicit LinkScanner(std::string_view body) : body_(body) {}

  std::vector<TargetSpan> Scan() {
    size_t open = 0;  // Brackets that a "](" could close.
    for (size_t at = body_.find('['); at < body_.size();) {
      size_t next = at + 1;
      if (body_[at] == '[' && !IsEscaped(at)) {
        const size_t end = TakeWikilink(at);
        if (end == at) ++open;
        next = std::max(next, end);
      } else if (body_[at] == ']' && !IsEscaped(at)) {
        --open;
        if (At(body_, next) == '(') next = TakeDestination(next);
      } else if (body_[at] == '\n' && yaml::IsBreak(At(body_, yaml::SkipSpaces(body_, next)))) {
        open = 0;
      }
      at = open == 0 ? body_.find('[', next) : next;
    }
    return std::move(targets_);
  }

 private:
  bool IsEscaped(size_t at) const {
    size_t first = at;
    while (first > 0 && body_[first - 1] == '\\') --first;
    return (at - first) % 2 == 1;
  }

  // Most bodies have no code or no link, and are never parsed as Markdown.
  bool InCode(size_t at) {
    if (!code_) {
      const bool possible =
          body_.find('`') != std::string_view::npos || body_.find("~~~") != std::string_view::npos;
      code_ = possible ? MarkCode(body_) : std::vector<bool>();
    }
    return !code_->empty() && (*code_)[at];
  }

  // Each takes what starts at `at` and gives its end, or gives `at`.
  size_t TakeWikilink(size_t at) {
    if (At(body_, at + 1) != '[') return at;
    size_t close = at + 2;
    for (; close < body_.size() && !yaml::IsBreak(body_[close]); ++close) {
      if ((body_[close] == '[' || body_[close] == ']') && At(body_, close + 1) == body_[close])
        break;
    }
    const auto link = ParseWikilink(body_.substr(at, close + 2 - at));
    if (!link || InCode(at)) return at;
    if (!link->target.empty()) {
      const auto begin = static_cast<size_t>(link->target.data() - body_.data());
      targets_.push_back({begin, begin + link->target.size(), false});
    }
    return close + 2;
  }

  size_t TakeDestination(size_t at) {
    size_t begin = yaml::SkipSpaces(body_, at + 1);
    const bool angled = At(body_, begin) == '<';
    if (angled) ++begin;
    const size_t end = DestinationEnd(body_, begin, angled);
    if (end == std::string_view::npos) return at;
    const size_t after = SkipLinkTail(body_, angled ? end + 1 : end);
    if (after == std::string_view::npos) return at;
    const std::string_view destination = body_.substr(begin, end - begin);
    const size_t size = std::min(destination.find('#'), destination.size());
    if (size > 0 && !HasScheme(destination)) {
      if (InCode(at)) return at;
      targets_.push_back({begin, begin + size, true});
    }
    return after;
  }

  std::string_view body_;
  std::optional<std::vector<bool>> code_;
  std::vector<TargetSpan> targets_;
};

}  // namespace

std::vector<TargetSpan> FindTargets(std::string_view body) { return LinkScanner(body).Scan(); }

}  // namespace datanotes
