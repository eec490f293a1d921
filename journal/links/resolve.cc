#include "journal/links/resolve.h"

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "base/path.h"
#include "base/text.h"
#include "vault/note/link_names.h"
#include "vault/schema/reading.h"

namespace datanotes {
namespace {

constexpr size_t kCrowdSize = 32;
constexpr size_t kMaxRememberedLinks = size_t{1} << 14;

enum class Standing : uint8_t { kPreferred, kLive, kArchived };
enum class Nearness : uint8_t { kRelative, kFromTop, kBelow, kElsewhere };

// The form in which paths and targets compare. The leading slash makes each name start alike.
std::string LowerStem(std::string_view path) { return '/' + LowerName(WithoutMd(path)); }

// The same for a folder, so that it starts the stem of each file in or below it.
std::string LowerFolder(std::string_view folder) {
  return folder.empty() ? "/" : '/' + LowerName(folder) + '/';
}

// In UTF-16 code units, as Obsidian counts.
size_t PathLength(std::string_view path) {
  size_t length = 0;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xC0U) != 0x80U) length += byte >= 0xF0 ? 2 : 1;
  }
  return length;
}

Standing StandingOf(const Snapshot& snapshot, const NoteRef& file, const Table* preferred) {
  if (preferred != nullptr && snapshot.TableOf(file) == preferred) return Standing::kPreferred;
  return IsArchived(snapshot, file) ? Standing::kArchived : Standing::kLive;
}

// [[a.png]] means the picture sooner than a.png.md.
bool MeansNote(std::string_view target) {
  return IsNotePath(target) || FileNameOf(target).find('.') == std::string::npos;
}

}  // namespace

// The ways in which one link may name a file.
class Resolver::Question {
 public:
  Question(std::string_view folder, std::string_view target, LinkKind kind)
      : folder_(folder), target_(target), below_(LowerFolder(folder)) {
    const bool rooted = target.starts_with('/') || kind == LinkKind::kPath;
    const bool dotted = IsExplicitlyRelative(target);
    if (!rooted && (dotted || kind == LinkKind::kHtml)) relative_ = PathFrom(folder, target);
    if (rooted || !dotted) from_top_ = PathFrom("", target);
    if (relative_) relative_stem_ = LowerStem(*relative_);
    if (from_top_) ending_ = LowerStem(*from_top_);
    by_ending_ = from_top_ && !rooted;
  }

  std::string_view name() const { return NoteNameOf(target_); }
  // As LowerStem and LowerFolder give them. An empty stem is no file's.
  const std::string& relative_stem() const { return relative_stem_; }
  const std::string& ending() const { return ending_; }
  const std::string& below() const { return below_; }

  std::optional<Nearness> Match(std::string_view path, const std::string& stem) const {
    if (IsNotePath(target_) && !IsNotePath(path)) return std::nullopt;
    if (stem == relative_stem_) return Nearness::kRelative;
    if (stem == ending_) return Nearness::kFromTop;
    if (!by_ending_ || !stem.ends_with(ending_)) return std::nullopt;
    return stem.starts_with(below_) ? Nearness::kBelow : Nearness::kElsewhere;
  }

  // The first note at one of the whole paths that beat all others, found without its namesakes.
  std::optional<NoteRef> AtBestPath(const Snapshot& snapshot) const {
    std::vector<std::string> paths;
    if (relative_) paths.push_back(*relative_);
    if (from_top_) paths.push_back(*from_top_);
    for (size_t end = 0; by_ending_ && end < folder_.size();) {
      end = std::min(folder_.find('/', end + 1), folder_.size());
      std::string path = JoinPath(folder_.substr(0, end), *from_top_);
      if (IsUnder(path, folder_)) paths.push_back(std::move(path));
    }
    for (const std::string& path : paths) {
      if (auto note = snapshot.AtPath(std::string(WithoutMd(path)) + ".md")) {
        return MeansNote(target_) && Match(note->path(), LowerStem(note->path())) ? note
                                                                                  : std::nullopt;
      }
    }
    return std::nullopt;
  }

 private:
  std::string_view folder_;
  std::string_view target_;
  std::string below_;
  std::optional<std::string> relative_;
  std::optional<std::string> from_top_;
  std::string relative_stem_;
  std::string ending_;
  bool by_ending_ = false;
};

bool IsExplicitlyRelative(std::string_view target) {
  return target.starts_with("./") || target.starts_with("../");
}

bool IsArchived(const Snapshot& snapshot, const NoteRef& file) {
  if (file.table() != kNoTable) return false;
  const Schema& schema = snapshot.schema();
  // The archive of a dropped table is known only by its place and by what lies in it.
  return ArchiveOf(schema, file.path()) != nullptr ||
         (!file.claim().empty() && MayBeDroppedArchive(schema, FolderOf(file.path())));
}

Instant ModifiedAt(const NoteRef& file) {
  return file.header().stamp.modified / kNanosecondsPerMillisecond;
}

const Column* ColumnOf(const Snapshot& snapshot, const NoteRef& note, const Link& link) {
  if (link.property.empty()) return nullptr;
  const Table* table = snapshot.TableOf(note);
  if (table == nullptr) table = ArchiveOf(snapshot.schema(), note.path());
  if (table == nullptr) return nullptr;
  const auto column = table->FindColumn(link.property);
  return column ? &table->columns[*column] : nullptr;
}

std::optional<std::string> PathFrom(std::string_view folder, std::string_view target) {
  std::string path(folder);
  for (size_t start = 0; start < target.size();) {
    const size_t end = std::min(target.find('/', start), target.size());
    const std::string_view name = target.substr(start, end - start);
    start = end + 1;
    if (name == "..") {
      if (path.empty()) return std::nullopt;
      path.resize(FolderOf(path).size());
    } else if (!name.empty() && name != ".") {
      if (!path.empty()) path += '/';
      path += name;
    }
  }
  return path;
}

std::optional<NoteRef> Resolver::Resolve(std::string_view from, std::string_view target,
                                         const Table* preferred, LinkKind kind) {
  if (target.empty()) return snapshot_.AtPath(from);  // As in [[#heading]].
  return Ask(from, target, preferred, kind).file;
}

const Resolver::Answer& Resolver::Ask(std::string_view from, std::string_view target,
                                      const Table* preferred, LinkKind kind) {
  if (kind == LinkKind::kMarkdown) kind = LinkKind::kWiki;  // They have the same answers.
  const std::string_view folder = FolderOf(from);
  question_.assign(folder).append(1, '\0').append(target).append(1, '\0');
  question_ += static_cast<char>(kind);
  if (preferred != nullptr) question_ += preferred->full_name;
  if (const auto known = answers_.find(question_); known != answers_.end()) return known->second;
  if (answers_.size() >= kMaxRememberedLinks) answers_.clear();
  return answers_.emplace(question_, Search(folder, Trim(target), preferred, kind)).first->second;
}

std::optional<NoteRef> Resolver::Resolve(const NoteRef& from, const Link& link) {
  const Column* column = ColumnOf(snapshot_, from, link);
  return Resolve(from.path(), link.target, column != nullptr ? column->ref : nullptr, link.kind);
}

std::optional<NoteRef> Resolver::ResolveValue(std::string_view from, const Column& column,
                                              std::string_view link) {
  if (link.empty()) return std::nullopt;
  const auto parts = ParseWikilink(link);
  return Resolve(from, parts ? parts->target : link, column.ref);
}

Resolver::Answer Resolver::Search(std::string_view folder, std::string_view target,
                                  const Table* preferred, LinkKind kind) {
  const std::string_view name = NoteNameOf(target);
  const bool crowded = !crowds_.empty() && crowds_.contains(LookupName(name));
  std::vector<NoteRef> files = crowded ? std::vector<NoteRef>() : snapshot_.Named(name, kCrowdSize);
  if (!crowded && files.empty()) return {};
  if (files.size() == 1 && kind != LinkKind::kPath && target == name &&
      name == NoteNameOf(files.front().path())) {
    return {files.front()};
  }
  const Question question(folder, target, kind);
  if (crowded || files.size() == kCrowdSize) files = Candidates(question, preferred);

  // Of a.md, A.md and a in one folder, [[a]] means the first.
  struct Rank {
    std::tuple<Standing, bool, Nearness, size_t> merit;
    std::string stem;
    std::pair<bool, std::string_view> spelling;
  };
  std::optional<Rank> best;
  Answer answer;
  for (const NoteRef& file : files) {
    const std::string_view path = file.path();
    std::string stem = LowerStem(path);
    const auto nearness = question.Match(path, stem);
    if (!nearness) continue;
    Rank rank{{StandingOf(snapshot_, file, preferred), IsNotePath(path) != MeansNote(target),
               *nearness, PathLength(path)},
              std::move(stem),
              {NoteNameOf(path) != name, path}};
    if (best && best->merit < rank.merit) continue;
    const bool even = best && best->merit == rank.merit;
    answer.tied = even && (answer.tied || best->stem != rank.stem);
    if (even && std::tie(best->stem, best->spelling) < std::tie(rank.stem, rank.spelling)) continue;
    best = std::move(rank);
    answer.file = file;
  }
  return answer;
}

std::vector<NoteRef> Resolver::Candidates(const Question& question, const Table* preferred) {
  const std::string name = LookupName(question.name());
  if (!crowds_.contains(name)) {
    const Standing best = preferred != nullptr ? Standing::kPreferred : Standing::kLive;
    const auto note = question.AtBestPath(snapshot_);
    if (note && StandingOf(snapshot_, *note, preferred) == best) return {*note};
    Groups by_ending;
    for (const NoteRef& file : snapshot_.Named(question.name())) {
      const std::string stem = LowerStem(file.path());
      for (size_t at = 0; at != std::string::npos; at = stem.find('/', at + 1)) {
        by_ending[stem.substr(at)].push_back(file);
      }
    }
    crowds_[name].by_ending = std::move(by_ending);
  }
  // A whole path is the shortest of those that end so.
  std::vector<NoteRef> files;
  const auto add = [&](const std::string& ending, const std::string& folder) {
    const Groups& groups = Shortest(crowds_[name], ending);
    if (const auto group = groups.find(folder); group != groups.end()) {
      files.insert(files.end(), group->second.begin(), group->second.end());
    }
  };
  add(question.relative_stem(), "/");
  add(question.ending(), "/");
  add(question.ending(), question.below());
  return files;
}

const Resolver::Groups& Resolver::Shortest(Crowd& crowd, const std::string& ending) const {
  const auto [known, fresh] = crowd.shortest.try_emplace(ending);
  if (!fresh) return known->second;
  const auto kind_of = [&](const NoteRef& file) {
    return std::tuple(file.table(), IsNotePath(file.path()), IsArchived(snapshot_, file));
  };
  using Entry = std::tuple<size_t, std::string, const NoteRef*>;
  std::vector<Entry> entries;
  for (const NoteRef& file : crowd.by_ending[ending]) {
    entries.emplace_back(PathLength(file.path()), LowerStem(file.path()), &file);
  }
  std::ranges::sort(entries);
  for (const Entry& entry : entries) {
    const std::string& stem = std::get<1>(entry);
    const NoteRef& file = *std::get<2>(entry);
    const auto kind = kind_of(file);
    const auto beats = [&](const NoteRef& other) {
      return kind_of(other) == kind && !SameName(other.path(), file.path());
    };
    for (size_t at = 0; at != std::string::npos; at = stem.find('/', at + 1)) {
      std::vector<NoteRef>& group = known->second[stem.substr(0, at + 1)];
      if (std::ranges::count_if(group, beats) < 2) group.push_back(file);
    }
  }
  return known->second;
}

std::unique_ptr<Row> SnapshotNeighbours::Follow(std::string_view from, const Column& column,
                                                std::string_view link) const {
  const auto row = resolver_.ResolveValue(from, column, link);
  if (!row || resolver_.snapshot().TableOf(*row) != column.ref) return nullptr;
  return std::make_unique<NoteRef>(*row);
}

std::unique_ptr<Row> SnapshotNeighbours::FindRow(const Table& table, std::string_view name) const {
  const Snapshot& snapshot = resolver_.snapshot();
  const auto link = ParseWikilink(name);
  const std::string target(link ? link->target : name);
  const auto row = resolver_.Resolve("", target, &table);
  if (row && snapshot.TableOf(*row) == &table) return std::make_unique<NoteRef>(*row);
  for (const std::string_view key : {"name", "title"}) {
    const auto column = table.FindColumn(key);
    if (!column) continue;
    const std::vector<NoteRef> rows = snapshot.Holding(table, *column, std::string_view(target));
    if (rows.empty()) continue;
    return std::make_unique<NoteRef>(rows.front());
  }
  return nullptr;
}

int64_t SnapshotNeighbours::BacklinkCount(std::string_view path) const {
  const std::string_view name = NoteNameOf(path);
  return std::ranges::count_if(resolver_.snapshot().LinkingTo(name), [&](const NoteRef& note) {
    return note.path() != path && std::ranges::any_of(note.links(name), [&](const Link& link) {
             const auto file = resolver_.Resolve(note, link);
             return file && file->path() == path;
           });
  });
}

int64_t SnapshotNeighbours::Modified(std::string_view path) const {
  const auto file = resolver_.snapshot().AtPath(path);
  return file ? ModifiedAt(*file) : 0;
}

}  // namespace datanotes
