#include "vault/note/written_time.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"
#include "vault/yaml/lines.h"

namespace datanotes {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};

// What is left of a text. A method that finds nothing takes nothing.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  std::string_view Digits() {
    size_t size = 0;
    while (yaml::IsDigit(yaml::At(rest_, size))) ++size;
    return Take(size);
  }

  // The next `least` to `most` digits; -1 if there are fewer.
  int Number(size_t least, size_t most) {
    int number = 0;
    size_t size = 0;
    for (; size < most && yaml::IsDigit(yaml::At(rest_, size)); ++size) {
      number = number * 10 + (rest_[size] - '0');
    }
    if (size < least) return -1;
    Take(size);
    return number;
  }

  bool OneOf(std::string_view characters) {
    return !rest_.empty() && characters.find(rest_.front()) != std::string_view::npos &&
           !Take(1).empty();
  }

  bool AnyOf(std::string_view characters) {
    return !Take(std::min(rest_.find_first_not_of(characters), rest_.size())).empty();
  }

  // Ignores case.
  bool Word(std::string_view word) {
    return SameName(rest_.substr(0, word.size()), word) && !Take(word.size()).empty();
  }

  // The number, from 1, of the name of which three letters or more come next; -1 if none.
  int Name(std::span<const std::string_view> names) {
    for (size_t i = 0; i < names.size(); ++i) {
      for (size_t size = names[i].size(); size >= 3; --size) {
        if (Word(names[i].substr(0, size))) return static_cast<int>(i + 1);
      }
    }
    return -1;
  }

 private:
  std::string_view Take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

std::optional<cctz::civil_day> RealDay(int year, int month, int day) {
  const cctz::civil_day civil(year, month, day);
  if (year < 1 || civil.month() != month || civil.day() != day) return std::nullopt;
  return civil;
}

constexpr std::string_view kDateSeparators = " ,-/.";

int ReadDayOfMonth(TimeScanner& in) {
  const int day = in.Number(1, 2);
  for (const std::string_view suffix : {"st", "nd", "rd", "th"}) {
    if (in.Word(suffix)) break;
  }
  return day;
}

// 2031-04-09, 2031/4/9 or 2031 Apr 9.
std::optional<cctz::civil_day> ReadYearFirst(TimeScanner& in, int year) {
  const std::string_view separator = in.rest().substr(0, 1);
  if (!in.OneOf("-/. ")) return std::nullopt;
  if (const int month = in.Number(1, 2); month >= 0) {
    if (separator == " " || !in.OneOf(separator)) return std::nullopt;
    return RealDay(year, month, in.Number(1, 2));
  }
  const int month = in.Name(kMonths);
  in.AnyOf(kDateSeparators);
  return RealDay(year, month, ReadDayOfMonth(in));
}

// April 9, 2031 or Wed, 9th of Apr. 2031.
std::optional<cctz::civil_day> ReadYearLast(TimeScanner& in) {
  if (in.Name(kWeekdays) > 0) in.AnyOf(kDateSeparators);
  int month = in.Name(kMonths);
  if (month > 0) in.AnyOf(kDateSeparators);
  const int day = ReadDayOfMonth(in);
  bool separated = in.AnyOf(kDateSeparators);
  if (month < 0) {
    in.Word("of ");
    month = in.Name(kMonths);
    separated = true;
    in.AnyOf(kDateSeparators);
  }
  return separated ? RealDay(in.Number(4, 4), month, day) : std::nullopt;
}

bool ReadOffset(TimeScanner& in, WrittenTime& time) {
  if (in.OneOf("Zz") || in.Word("utc") || in.Word("gmt")) {
    time.offset = 0;
    time.zulu = true;
    return true;
  }
  const int sign = in.rest().starts_with('-') ? -1 : 1;
  if (!in.OneOf("+-")) return true;
  const int hours = in.Number(2, 2);
  const bool whole = in.rest().empty();
  in.OneOf(":");
  const int minutes = whole ? 0 : in.Number(2, 2);
  time.offset = sign * (hours * 60 + minutes);
  return hours >= 0 && hours < 24 && minutes >= 0 && minutes < 60;
}

bool ReadTimeOfDay(TimeScanner& in, WrittenTime& time) {
  if (!in.OneOf("Tt") && !in.AnyOf(", ")) return false;
  in.Word("at ");
  int hour = in.Number(1, 2);
  const int minute = in.OneOf(":") ? in.Number(2, 2) : -1;
  const bool has_seconds = in.OneOf(":");
  const int second = has_seconds ? in.Number(2, 2) : 0;
  if (has_seconds && in.OneOf(".,")) {
    time.fraction = in.Digits().substr(0, 3);
    if (time.fraction.empty()) return false;
  }
  in.AnyOf(" ");
  if (const bool after_noon = in.Word("pm"); after_noon || in.Word("am")) {
    if (hour < 1 || hour > 12) return false;
    hour = hour % 12 + (after_noon ? 12 : 0);
    in.AnyOf(" ");
  }
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59) return false;
  time.civil += (hour * 60 + minute) * 60 + second;
  return ReadOffset(in, time);
}

}  // namespace

std::optional<WrittenTime> ReadTime(std::string_view text) {
  TimeScanner in(Trim(text));
  const size_t size = in.rest().size();
  const int year = in.Number(4, 4);
  const auto day = year >= 0 ? ReadYearFirst(in, year) : ReadYearLast(in);
  if (!day) return std::nullopt;
  WrittenTime time{.civil = *day};
  time.iso_day =
      size - in.rest().size() == 10 && text[4] == '-' && text[7] == '-' && yaml::IsDigit(text[9]);
  if (!in.rest().empty() && !(ReadTimeOfDay(in, time) && in.rest().empty())) return std::nullopt;
  return time;
}

}  // namespace datanotes
