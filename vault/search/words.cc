#include "vault/search/words.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/decode.h"
#include "base/text.h"

namespace datanotes {
namespace {

constexpr bool Within(int32_t c, int32_t first, int32_t last) { return c >= first && c <= last; }

// The lower case of each ASCII letter and digit, and 0 for any other byte.
constexpr std::array<char, 256> kAsciiWordBytes = [] {
  std::array<char, 256> bytes{};
  for (char c = '0'; c <= '9'; ++c) bytes[c] = c;
  for (char c = 'a'; c <= 'z'; ++c) bytes[c] = bytes[c - 'a' + 'A'] = c;
  return bytes;
}();

bool IsPartOfWord(const utf8proc_property_t& property) {
  return Within(property.category, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_NL);
}

// Accents and the vowel points of Hebrew and Arabic, which writers may leave out. Other marks, as
// in Thai, Devanagari and kana, spell other words.
bool IsAccent(int32_t c, const utf8proc_property_t& property) {
  constexpr int kOverlay = 1;
  constexpr int kNukta = 7;
  constexpr int32_t kTatweel = 0x640;
  const int place = property.combining_class;
  return place == kOverlay || place == kNukta || Within(place, 10, 36) || place >= 200 ||
         property.category == UTF8PROC_CATEGORY_ME || c == kTatweel;
}

// Korean has spaces, but joins particles to its words.
bool IsUnspaced(int32_t c) {
  return Within(c, 0xE00, 0xEFF) ||                                 // Thai, Lao
         Within(c, 0x1000, 0x109F) || Within(c, 0x1780, 0x17FF) ||  // Burmese, Khmer
         Within(c, 0x1100, 0x11FF) || Within(c, 0xAC00, 0xD7FF) ||  // Hangul
         Within(c, 0x3000, 0x9FFF) || Within(c, 0xF900, 0xFAFF) ||  // Kana, Han
         Within(c, 0x20000, 0x3FFFF);
}

// The voicing marks of kana, and the later letters of a Hangul syllable.
bool MayCompose(int32_t c) { return Within(c, 0x3099, 0x309A) || Within(c, 0x1161, 0x11C2); }

// Emoji and their like, and numbers such as ½, but not the ® or ° that follows a word.
bool IsSymbol(int32_t c, const utf8proc_property_t& property) {
  constexpr int32_t kFirstArrow = 0x2190;
  return property.category == UTF8PROC_CATEGORY_NO ||
         (property.category == UTF8PROC_CATEGORY_SO && c >= kFirstArrow);
}

// Of the letters that Unicode does not take apart; else empty.
std::string_view PlainSpelling(int32_t c) {
  switch (c) {
    case U'æ':
      return "ae";
    case U'œ':
      return "oe";
    case U'ø':
      return "o";
    case U'đ':
    case U'ð':
      return "d";
    case U'ħ':
      return "h";
    case U'ı':
      return "i";
    case U'ł':
      return "l";
    case U'ŧ':
      return "t";
    case U'\u0671':  // Arabic's alef with a wasla.
      return "\u0627";
    default:
      return {};
  }
}

class WordReader {
 public:
  WordReader(std::string_view text, const std::function<bool(const Word&)>& visit)
      : text_(text), visit_(visit) {}

  void Read() {
    for (size_t at = 0; at < text_.size() && wanted_;) {
      if (WordByte(at) != 0) {
        StartOrContinueWord(at);
        for (; at < text_.size() && WordByte(at) != 0; ++at) word_ += WordByte(at);
        end_ = at;
      } else if (static_cast<unsigned char>(text_[at]) < 0x80) {
        Finish();
        ++at;
      } else {
        at = ReadCharacter(at);
      }
    }
    Finish();
  }

 private:
  struct Character {
    int32_t code;
    size_t begin;
    size_t end;
  };

  char WordByte(size_t at) const { return kAsciiWordBytes[static_cast<unsigned char>(text_[at])]; }

  // Gives its end.
  size_t ReadCharacter(size_t begin) {
    constexpr int32_t kZeroWidthSpace = 0x200B;
    const int32_t c = FirstCodePoint(text_.substr(begin));
    if (c < 0) {
      Finish();
      return begin + 1;
    }
    const size_t end = begin + utf8proc_utf8class[static_cast<unsigned char>(text_[begin])];
    const utf8proc_property_t& property = *utf8proc_get_property(c);
    if (property.ignorable != 0) {
      if (c == kZeroWidthSpace && run_.empty()) Finish();
    } else if (IsPartOfWord(property)) {
      ReadLetter({c, begin, end});
    } else {
      Finish();
      if (IsSymbol(c, property)) Visit({text_.substr(begin, end - begin), begin, end});
    }
    return end;
  }

  void ReadLetter(const Character& letter) {
    constexpr auto kFolding =
        static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);
    std::array<int32_t, 32> pieces;  // NOLINT(*-member-init): filled as far as it is read.
    const auto count =
        utf8proc_decompose_char(letter.code, pieces.data(), pieces.size(), kFolding, nullptr);
    for (const int32_t c :
         std::span(pieces).first(std::clamp<ptrdiff_t>(count, 0, pieces.size()))) {
      const utf8proc_property_t& property = *utf8proc_get_property(c);
      if (IsAccent(c, property)) {
        end_ = letter.end;
      } else if (!IsPartOfWord(property)) {
        Finish();
      } else if (IsUnspaced(c)) {
        ContinueRun({c, letter.begin, letter.end});
      } else {
        StartOrContinueWord(letter.begin);
        const std::string_view plain = PlainSpelling(c);
        word_ += plain;
        if (plain.empty()) AppendCharacter(word_, c);
        end_ = letter.end;
      }
    }
  }

  void StartOrContinueWord(size_t at) {
    if (!run_.empty()) Finish();
    if (word_.empty()) begin_ = at;
  }

  void ContinueRun(const Character& next) {
    if (!word_.empty()) Finish();
    if (!run_.empty() && MayCompose(next.code)) {
      std::array both = {run_.back().code, next.code};
      if (utf8proc_normalize_utf32(both.data(), both.size(), UTF8PROC_COMPOSE) == 1) {
        run_.back() = {both.front(), run_.back().begin, next.end};
        return;
      }
    }
    if (run_.size() == 2) VisitFirstOfRun();
    run_.push_back(next);
  }

  void VisitFirstOfRun() {
    for (const Character& character : run_) AppendCharacter(word_, character.code);
    Visit({word_, run_.front().begin, run_.back().end, /*unspaced=*/true});
    word_.clear();
    run_.erase(run_.begin());
  }

  // Ends the word or the run, of which there is at most one.
  void Finish() {
    if (!word_.empty()) Visit({word_, begin_, end_});
    word_.clear();
    while (!run_.empty()) VisitFirstOfRun();
  }

  void Visit(const Word& word) { wanted_ = wanted_ && visit_(word); }

  std::string_view text_;
  const std::function<bool(const Word&)>& visit_;
  bool wanted_ = true;
  std::string word_;
  size_t begin_ = 0;
  size_t end_ = 0;
  std::vector<Character> run_;  // The last two of a script without spaces.
};

}  // namespace

void ForEachWord(std::string_view text, const std::function<bool(const Word&)>& visit) {
  WordReader(text, visit).Read();
}

std::string UnicodeVersion() { return utf8proc_unicode_version(); }

}  // namespace datanotes
