#include "journal/store/redact.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/store/decode.h"
#include "journal/store/log.h"
#include "journal/store/past_states.h"
#include "journal/store/statement.h"
#include "journal/store/texts/texts.h"
#include "vault/note/note.h"

namespace datanotes {
namespace {

// Less than this is telling only as a whole value or line, and never as a number.
constexpr size_t kShortestPart = 4;

bool IsLetterOrDigit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

// What may stand between the quotes of SQL or JSON, or the wildcards of a LIKE. A recorded
// statement may be cut anywhere, so it cannot be parsed.
std::vector<std::string_view> QuotableRuns(std::string_view text) {
  std::vector<std::string_view> runs = RunsOf(text, "'\"%\n", 2);
  std::erase_if(runs, [](std::string_view run) {
    return IsAscii(run) && std::ranges::none_of(Fold(run), IsLetterOrDigit);
  });
  return runs;
}

// Among them are its numbers, without their signs.
std::vector<std::string_view> BareWords(std::string_view text) {
  return RunsOf(text, " \t\n'\"%,;:()[]{}=<>+-*/|", kShortestPart);
}

std::string TextOfKey(const Json& details, const char* key) {
  const Json value = details.value(key, Json());
  return value.is_string() ? value.get<std::string>() : "";
}

}  // namespace

Redactor::Redactor(Store& store, std::span<const State> states) : store_(store) {
  for (const TableName& table : TableNamesAt(store, INT64_MAX)) tables_.insert(table.name);
  for (const State& state : states) {
    CheckInterrupt();
    paths_.insert(state.path);
    names_.insert(Fold(NoteNameOf(state.path)));
    const std::string text = ReadNoteText(store, state);
    const Note note = ParseNote(text);
    for (const std::string_view run : QuotableRuns(state.path)) quotes_.emplace(run);
    Learn(Json::array({NoteNameOf(state.path), text}));
    Learn(Json::parse(PropertiesJson(note), nullptr, /*allow_exceptions=*/false));
  }
}

void Redactor::Learn(const Json& value) {
  if (value.is_structured()) {
    for (const Json& item : value) Learn(item);
  } else if (value.is_string()) {
    for (const std::string_view run : QuotableRuns(value.get_ref<const std::string&>())) {
      if (quotes_.emplace(run).second) lines_.append(run).append("\n");
    }
  } else if (value.is_number()) {
    const std::string number = Dump(value);
    for (const std::string_view digits : BareWords(number)) numbers_.emplace(digits);
  }
}

bool Redactor::Quotes(const Commit& commit, std::string_view text) const {
  std::vector<std::string_view> quoted = QuotableRuns(text);
  std::erase_if(quoted, [&](std::string_view run) {
    return !quotes_.contains(run) &&
           (run.size() < kShortestPart || lines_.find(run) == std::string::npos);
  });
  for (const std::string_view word : BareWords(text)) {
    if (numbers_.contains(word)) quoted.push_back(word);
  }
  const auto is_explained_by = [&](const std::string& own) {
    std::erase_if(quoted, [&](std::string_view run) { return own.find(run) != std::string::npos; });
    return quoted.empty();
  };
  if (quoted.empty() || is_explained_by(ReadText(store_, MetastoreAt(store_, commit.id).text))) {
    return false;
  }
  for (const State& state : StatesAddedBy(store_, commit)) {
    CheckInterrupt();
    if (is_explained_by(state.path + '\n' + ReadNoteText(store_, state))) return false;
  }
  return true;
}

// As a word or words of their own, and not as part of a table's full name.
bool Redactor::Names(std::string_view summary) const {
  const std::string text = ' ' + Fold(summary) + ' ';
  return std::ranges::any_of(names_, [&](const std::string& name) {
    for (size_t at = 0; !name.empty() && (at = text.find(name, at + 1)) != std::string::npos;) {
      if (text[at - 1] == '.' || IsLetterOrDigit(text[at - 1])) continue;
      if (!IsLetterOrDigit(text[at + name.size()])) return true;
    }
    return false;
  });
}

bool Redactor::IsInOurWords(const Commit& commit, std::string_view summary) const {
  constexpr auto kWords =
      std::to_array<std::string_view>({"a", "archive", "from", "into", "notes", "of", "revision",
                                       "rows", "the", "to", "vault", "version"});
  const std::vector<std::string_view> verbs = RunsOf(commit.op, "_", 1);
  const auto is_ours = [&](std::string_view word) {
    const auto names_table = [&](const std::string& table) {
      return word.starts_with(table) || table.ends_with("." + std::string(word));
    };
    return std::ranges::count(kWords, word) + std::ranges::count(verbs, word) > 0 ||
           ParseWhole<uint16_t>(word) || std::ranges::any_of(tables_, names_table);
  };
  return std::ranges::all_of(RunsOf(summary, " ,", 1), is_ours);
}

void Redactor::RedactCommits(const std::set<CommitId>& touched) const {
  for (Commit& commit :
       QueryAll(store_, DecodeCommit, "SELECT * FROM commits WHERE details IS NOT NULL")) {
    CheckInterrupt();
    Json details = DetailsOf(commit);
    const size_t keys = details.size();
    const bool was_touched = touched.contains(commit.id);
    if (was_touched || Quotes(commit, TextOfKey(details, "statement"))) details.erase("statement");
    const std::string summary = TextOfKey(details, "summary");
    if ((was_touched || Names(summary) || Quotes(commit, summary)) &&
        !IsInOurWords(commit, summary)) {
      details.erase("summary");
      // A migration's id is its time, its op and the start of its summary.
      if (std::string& id = commit.migration_id; !id.empty()) {
        id = FreeMigrationId(store_, fmt::format("{}-{}", id.substr(0, id.find('-')), commit.op));
      }
    }
    if (details.size() == keys) continue;
    Execute(store_, "UPDATE commits SET details = ?, migration_id = ? WHERE id = ?", Dump(details),
            OrNull(commit.migration_id), commit.id);
  }
}

// Whether any text in it is one of their paths, or quotes one as our messages do.
bool Redactor::HasPath(const Json& json) const {
  if (json.is_structured()) {
    return std::any_of(json.begin(), json.end(), [&](const Json& item) { return HasPath(item); });
  }
  if (!json.is_string()) return false;
  const auto& text = json.get_ref<const std::string&>();
  return std::ranges::any_of(paths_, [&](const std::string& path) {
    return text == path || text.find("'" + path + "'") != std::string::npos;
  });
}

// Of another note's event, or of its violations alone. Whether it changed anything.
bool Redactor::RedactOthers(Json& event) const {
  size_t count = 0;
  if (const auto notes = event.find("violations"); notes != event.end() && notes->is_array()) {
    count += std::erase_if(notes->get_ref<Json::array_t&>(),
                           [&](const Json& note) { return HasPath(note); });
  }
  // One that came from a replaced store has its commit's words with it.
  if (Names(TextOfKey(event, "migration_id"))) count += event.erase("migration_id");
  if (const auto call = event.find("call"); call != event.end()) {
    (*call)["args"] = Json::object();
    count += 1 + call->erase("summary");
  }
  return count > 0;
}

void Redactor::RedactEvents() const {
  const auto blank = [&](int64_t seq) {
    Execute(store_,
            "UPDATE events SET kind = ?, table_id = 0, before = NULL, after = NULL,"
            " violations = NULL, version = NULL, details = NULL, carried = NULL WHERE seq = ?",
            EventKind::kErased, seq);
  };
  for (const int64_t seq : QueryAll(store_, FirstInteger, R"sql(
         SELECT seq FROM events WHERE before IS NOT NULL AND before NOT IN (SELECT id FROM states)
           OR after IS NOT NULL AND after NOT IN (SELECT id FROM states))sql")) {
    blank(seq);
  }
  const auto decode = [](const Statement& row) { return std::pair(row.Integer(0), row.Text(1)); };
  for (const char* column : {"violations", "carried"}) {
    for (const auto& [seq, text] : QueryAll(
             store_, decode,
             fmt::format(R"(SELECT seq, {0} FROM events WHERE instr({0}, '"path"'))", column))) {
      CheckInterrupt();
      Json event = Json::parse(text);
      if (HasPath(Json::array({event.value("path", Json()), event.value("old_path", Json())}))) {
        blank(seq);
      } else if (RedactOthers(event)) {
        Execute(store_, fmt::format("UPDATE events SET {} = ? WHERE seq = ?", column), Dump(event),
                seq);
      }
    }
  }
}

}  // namespace datanotes
