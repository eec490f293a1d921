#include "journal/operations/history/traces.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "journal/commit/plan.h"
#include "journal/links/resolve.h"
#include "journal/store/erasure.h"
#include "journal/store/log.h"
#include "journal/store/texts/texts.h"
#include "vault/note/file_name.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

// All the states of one note, oldest first.
using Life = std::span<const State>;

std::vector<Life> LivesOf(std::span<const State> states) {
  std::vector<Life> lives;
  while (!states.empty()) {
    const auto end = std::ranges::upper_bound(states, states.front().note, {}, &State::note);
    lives.emplace_back(states.begin(), end);
    states = states.subspan(lives.back().size());
  }
  return lives;
}

// Copies cut a long name short.
std::string KeyOfName(std::string_view name) {
  constexpr size_t kComparedBytes = 100;
  return Fold(CutUtf8(name, kComparedBytes));
}

std::string NameKeyOf(std::string_view path) { return KeyOfName(NoteNameOf(path)); }

// The same for the note of which the file is a conflict copy, or else its own.
std::string OriginalKeyOf(std::string_view path) { return KeyOfName(NameBeforeConflict(path)); }

class TraceFinder {
 public:
  TraceFinder(const Schema& schema, const std::string& path, std::span<const State> states)
      : schema_(schema), path_(path), lives_(LivesOf(states)) {}

  std::set<NoteId> Find(std::span<const State> known) {
    TakeEach([&](Life life) { return life.back().path == path_ || HomeOf(life) == path_; });
    TakeEarlierLives(known);
    TakeArchivedStrangers();
    TakeConflictCopies();
    return taken_;
  }

 private:
  bool IsTaken(Life life) const { return taken_.contains(life.back().note); }

  template <typename Test>
  void TakeEach(const Test& test) {
    CheckInterrupt();
    for (const Life life : lives_) {
      if (test(life)) taken_.insert(life.back().note);
    }
  }

  bool IsInArchive(std::string_view path) const {
    return ArchiveOf(schema_, path) != nullptr || MayBeDroppedArchive(schema_, FolderOf(path));
  }

  // Its last path outside an archive; empty if it has had none.
  std::string_view HomeOf(Life life) const {
    for (auto state = life.rbegin(); state != life.rend(); ++state) {
      if (!IsInArchive(state->path)) return state->path;
    }
    return {};
  }

  void TakeEarlierLives(std::span<const State> known) {
    std::set<std::pair<std::string_view, uint64_t>> texts;
    for (const State& state : known) texts.emplace(state.path, state.digest);
    for (const Life life : lives_) {
      if (IsTaken(life)) texts.emplace(life.front().path, life.front().digest);
    }
    TakeEach([&](Life life) {
      const State& last = life.back();
      const bool may_be_it = last.until != 0 || !known.empty();
      return may_be_it && last.digest != 0 && last.digest != Digest("") &&
             texts.contains({last.path, last.digest});
    });
  }

  // What was archived before the store began is known only by its name.
  void TakeArchivedStrangers() {
    const std::string name = NameKeyOf(path_);
    const auto is_namesake = [&](Life life) {
      return !IsTaken(life) && NameKeyOf(life.back().path) == name;
    };
    if (IsInArchive(path_) || std::ranges::count_if(lives_, is_namesake) != 1) return;
    TakeEach([&](Life life) {
      if (!is_namesake(life) || !HomeOf(life).empty()) return false;
      const Table* table = ArchiveOf(schema_, life.back().path);
      return table != nullptr && IsUnder(path_, table->folder);
    });
  }

  // They lie beside any path that it has had, unless another note has that now.
  void TakeConflictCopies() {
    std::set<std::string_view> paths{path_};
    for (const Life life : lives_) {
      for (const State& state : IsTaken(life) ? life : Life()) paths.insert(state.path);
    }
    for (const Life life : lives_) {
      if (!IsTaken(life) && life.back().until == 0) paths.erase(life.back().path);
    }
    std::set<std::string> originals;
    for (const std::string_view path : paths) {
      if (!IsConflictCopy(path)) originals.insert(JoinPath(FolderOf(path), NameKeyOf(path)));
    }
    TakeEach([&](Life life) {
      const std::string& path = life.back().path;
      return IsConflictCopy(path) && IsNotePath(path) == IsNotePath(path_) &&
             originals.contains(JoinPath(FolderOf(path), OriginalKeyOf(path)));
    });
  }

  const Schema& schema_;
  const std::string& path_;
  std::vector<Life> lives_;
  std::set<NoteId> taken_;
};

// Obsidian trashes a folder whole.
void ListFilesBelow(Files& files, const std::string& folder, std::vector<std::string>& paths) {
  CheckInterrupt();
  for (const FolderEntry& entry : files.List(folder).value_or(std::vector<FolderEntry>())) {
    if (entry.type == FileType::kFolder) ListFilesBelow(files, JoinPath(folder, entry.name), paths);
    if (entry.type == FileType::kFile) paths.push_back(JoinPath(folder, entry.name));
  }
}

// A name that is taken in the trash gains a number.
std::string_view WithoutNumber(std::string_view name) {
  const size_t space = name.rfind(' ');
  const bool numbered =
      space != std::string_view::npos && ParseWhole<size_t>(name.substr(space + 1));
  return numbered ? name.substr(0, space) : name;
}

// The words of some notes that no other note of today has, but for those of their names. Finding
// them reads the whole vault, so that waits for the first question.
class RareWords {
 public:
  RareWords(const Snapshot& snapshot, std::span<const State> states)
      : snapshot_(snapshot), states_(states) {}

  bool AnyIn(std::string_view text) {
    if (!words_) words_ = Gather();
    return std::ranges::any_of(LongWordsOf(text),
                               [&](std::string_view word) { return words_->contains(word); });
  }

 private:
  using Words = std::set<std::string, std::less<>>;

  static std::vector<std::string_view> LongWordsOf(std::string_view text) {
    constexpr size_t kShortest = 6;
    return RunsOf(text, " \t\r\n.,;:!?'\"`*#=|()[]{}<>", kShortest);
  }

  Words Gather() const {
    Words words;
    std::set<NoteId> notes;
    for (const State& state : states_) {
      CheckInterrupt();
      notes.insert(state.note);
      const std::string text = ReadNoteText(snapshot_.store(), state);
      const std::string name = Fold(NoteNameOf(state.path));
      for (const std::string_view word : LongWordsOf(text)) {
        if (!words.contains(word) && name.find(Fold(word)) == std::string::npos) {
          words.emplace(word);
        }
      }
    }
    for (const NoteRef& note : snapshot_.All()) {
      CheckInterrupt();
      if (words.empty()) break;
      if (notes.contains(note.id()) || note.header().digest == 0) continue;
      const std::string text = snapshot_.Text(note);
      for (const std::string_view word : LongWordsOf(text)) {
        if (const auto found = words.find(word); found != words.end()) words.erase(found);
      }
    }
    return words;
  }

  const Snapshot& snapshot_;
  std::span<const State> states_;
  std::optional<Words> words_;
};

}  // namespace

Traces FindTraces(Store& store, const Schema& schema, const std::string& path,
                  std::span<const State> known) {
  Traces traces{.others = AllStates(store)};
  const std::set<NoteId> notes = TraceFinder(schema, path, traces.others).Find(known);
  const auto is_trace = [&](const State& state) { return notes.contains(state.note); };
  std::ranges::copy_if(traces.others, std::back_inserter(traces.states), is_trace);
  std::erase_if(traces.others, is_trace);
  return traces;
}

size_t CountNotes(const Traces& traces) { return LivesOf(traces.states).size(); }

TrashedCopies FindTrashedCopies(Files& files, const Snapshot& snapshot, const std::string& path,
                                std::span<const Traces> stores) {
  const std::string own_name = NameKeyOf(path);
  std::set<std::string> names{own_name};
  std::set<uint64_t> own_texts;
  std::set<uint64_t> other_texts;
  bool name_is_shared = false;
  for (const Traces& traces : stores) {
    for (const State& state : traces.states) {
      names.insert(NameKeyOf(state.path));
      own_texts.insert(state.digest);
    }
    for (const State& state : traces.others) {
      other_texts.insert(state.digest);
      name_is_shared = name_is_shared || NameKeyOf(state.path) == own_name;
    }
  }

  RareWords rare_words(snapshot, stores.front().states);
  // A name alone proves nothing, unless the trash is all that the path can mean.
  const auto is_meant = [&](const std::string& candidate, std::string_view text) {
    if (!own_texts.empty()) return rare_words.AnyIn(text);
    return !WasErased(snapshot.store(), path) &&
           (candidate == JoinPath(kTrashFolder, path) ||
            candidate == JoinPath(kTrashFolder, FileNameOf(path)));
  };

  std::vector<std::string> trashed;
  ListFilesBelow(files, kTrashFolder, trashed);
  std::ranges::sort(trashed);
  TrashedCopies copies;
  for (std::string& candidate : trashed) {
    const std::string name = OriginalKeyOf(candidate);
    if (!names.contains(name) && !names.contains(std::string(WithoutNumber(name)))) continue;
    const bool is_small = std::cmp_less_equal(StatPath(files, candidate).stamp.size, kMaxNoteBytes);
    const auto file = is_small ? files.Read(candidate, kMaxNoteBytes) : std::nullopt;
    const uint64_t digest = file ? Digest(file->bytes) : 0;
    const bool is_own = file && own_texts.contains(digest);
    if (!is_own && file && other_texts.contains(digest)) continue;
    if (is_own ||
        (file && name == own_name && !name_is_shared && is_meant(candidate, file->bytes))) {
      copies.certain.push_back(std::move(candidate));
    } else {
      copies.doubtful.insert(std::move(candidate));
    }
  }
  return copies;
}

std::set<std::string> FindClones(const Snapshot& snapshot, const Traces& traces) {
  Store& store = snapshot.store();
  std::set<uint64_t> texts;
  std::set<TextId> bodies;
  std::set<std::string_view> row_names;
  for (const State& state : traces.states) {
    if (state.digest != 0 && state.digest != Digest("")) texts.insert(state.digest);
    if (state.body.value_or(0) != 0) bodies.insert(*state.body);
    if (state.table != kNoTable) row_names.insert(FileNameOf(state.path));
  }
  const auto is_clone = [&](const State& state) {
    return texts.contains(state.digest) || bodies.contains(state.body.value_or(0)) ||
           (state.previous == 0 && row_names.contains(FileNameOf(state.path)) &&
            FindCommit(store, state.since).value_or(Commit()).op == "clone_table");
  };
  // A note that is moved and edited between two looks is seen as one that went and one that came.
  std::set<CommitId> births;
  for (const Life life : LivesOf(traces.states)) births.insert(life.front().since);
  RareWords rare_words(snapshot, traces.states);
  const auto may_be_it = [&](const State& last) {
    return births.contains(last.until) && rare_words.AnyIn(ReadNoteText(store, last));
  };
  std::set<std::string> clones;
  for (const Life life : LivesOf(traces.others)) {
    if (std::ranges::any_of(life, is_clone) || may_be_it(life.back()))
      clones.insert(life.back().path);
  }
  return clones;
}

std::set<std::string> FindLinkers(const Snapshot& snapshot, const Traces& traces) {
  std::set<NoteId> erased;
  std::set<std::string_view> names;
  for (const State& state : traces.states) {
    erased.insert(state.note);
    names.insert(NoteNameOf(state.path));
  }
  Resolver resolver(snapshot);
  std::set<std::string> linkers;
  for (const std::string_view name : names) {
    for (const NoteRef& note : snapshot.LinkingTo(name)) {
      for (const Link& link : erased.contains(note.id()) ? std::vector<Link>() : note.links(name)) {
        const auto target = resolver.Resolve(note, link);
        if (!target || erased.contains(target->id())) linkers.emplace(note.path());
      }
    }
  }
  return linkers;
}

}  // namespace datanotes
