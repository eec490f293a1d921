#include "journal/snapshot/resolve.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <map>
#include <tuple>

#include "vault/path.h"
#include "vault/schema/reading.h"
#include "vault/text.h"

namespace datanotes {
namespace {

constexpr size_t kCrowdSize = 32;
constexpr size_t kMaxRememberedLinks = size_t{1} << 14;

enum class Standing : uint8_t { kPreferred, kLive, kArchived };
enum class Nearness : uint8_t { kRelative, kFromRoot, kSameFolder, kElsewhere };

// The form in which paths and targets compare. The leading slash makes each name start alike.
std::string FoldedStem(std::string_view path) { return '/' + Fold(WithoutMd(path)); }

// The last tie-break: fewest folders, then the alphabet.
std::pair<ptrdiff_t, std::string> Shallowness(std::string_view path) {
  return {std::count(path.begin(), path.end(), '/'), FoldedStem(path)};
}

// The ways in which one link may name a file.
class LinkReadings {
 public:
  LinkReadings(std::string_view folder, std::string_view target) : folder_(folder) {
    const bool rooted = target.starts_with('/');
    if (const auto path = PathFrom(rooted ? "" : folder, target)) relative_ = FoldedStem(*path);
    if (const auto path = PathFrom("", target)) from_root_ = FoldedStem(*path);
    by_ending_ = !rooted && !target.starts_with("./") && !from_root_.empty();
  }

  std::optional<Nearness> Match(std::string_view path, const std::string& key) const {
    if (key == relative_) return Nearness::kRelative;
    if (key == from_root_) return Nearness::kFromRoot;
    if (!by_ending_ || !key.ends_with(from_root_)) return std::nullopt;
    return FolderOf(path) == folder_ ? Nearness::kSameFolder : Nearness::kElsewhere;
  }

 private:
  std::string_view folder_;
  std::string relative_;
  std::string from_root_;
  bool by_ending_ = false;
};

Standing StandingOf(const Snapshot& snapshot, const NoteRef& file, const Table* preferred) {
  if (preferred != nullptr && snapshot.TableOf(file) == preferred) return Standing::kPreferred;
  return IsArchived(snapshot, file) ? Standing::kArchived : Standing::kLive;
}

// [[a.png]] means the picture sooner than a.png.md.
bool MeansNote(std::string_view target) {
  return IsNotePath(target) || FileNameOf(target).find('.') == std::string::npos;
}

// The note that `target` names as a whole path, if no namesake could beat it.
std::optional<NoteRef> AtWholePath(const Snapshot& snapshot, std::string_view folder,
                                   std::string_view target, const Table* preferred) {
  if (target.starts_with('/') || !MeansNote(target)) return std::nullopt;
  const Standing best = preferred != nullptr ? Standing::kPreferred : Standing::kLive;
  for (const std::string_view start : {folder, std::string_view()}) {
    const auto path = PathFrom(start, WithoutMd(target));
    auto note = path ? snapshot.AtPath(*path + ".md") : std::nullopt;
    if (note && StandingOf(snapshot, *note, preferred) == best) return note;
  }
  return std::nullopt;
}

// Of a.md, A.md and a in one folder, [[a]] means the first.
int Misspelling(std::string_view path, std::string_view target) {
  return (IsNotePath(path) == MeansNote(target) ? 0 : 2) +
         (NoteNameOf(path) == NoteNameOf(target) ? 0 : 1);
}

}  // namespace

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
                                         const Table* preferred) {
  const std::string_view folder = FolderOf(from);
  question_.assign(folder).append(1, '\0').append(target).append(1, '\0');
  if (preferred != nullptr) question_ += preferred->full_name;
  if (const auto known = answers_.find(question_); known != answers_.end()) return known->second;
  if (answers_.size() >= kMaxRememberedLinks) answers_.clear();
  return answers_.emplace(question_, Search(folder, Trim(target), preferred)).first->second;
}

std::optional<NoteRef> Resolver::Resolve(const NoteRef& from, const Link& link) {
  const Column* column = ColumnOf(snapshot_, from, link);
  return Resolve(from.path(), link.target, column != nullptr ? column->ref : nullptr);
}

std::optional<NoteRef> Resolver::ResolveValue(std::string_view from, const Column& column,
                                              std::string_view link) {
  const auto parts = ParseWikilink(link);
  // [[#heading]] names the note that holds it.
  if (parts && parts->target.empty()) return snapshot_.AtPath(from);
  return Resolve(from, parts ? parts->target : link, column.ref);
}

std::optional<NoteRef> Resolver::Search(std::string_view folder, std::string_view target,
                                        const Table* preferred) {
  const std::vector<NoteRef> files = Candidates(folder, target, preferred);
  if (files.size() == 1 && target == NoteNameOf(target)) return files.front();

  const LinkReadings readings(folder, target);
  using Rank =
      std::tuple<Standing, Nearness, std::pair<ptrdiff_t, std::string>, int, std::string_view>;
  std::optional<Rank> best;
  std::optional<NoteRef> winner;
  for (const NoteRef& file : files) {
    if (IsNotePath(target) && !IsNotePath(file.path())) continue;
    auto shallowness = Shallowness(file.path());
    const auto nearness = readings.Match(file.path(), shallowness.second);
    if (!nearness) continue;
    Rank rank(StandingOf(snapshot_, file, preferred), *nearness, std::move(shallowness),
              Misspelling(file.path(), target), file.path());
    if (best && *best < rank) continue;
    best = std::move(rank);
    winner = file;
  }
  return winner;
}

std::vector<NoteRef> Resolver::Candidates(std::string_view folder, std::string_view target,
                                          const Table* preferred) {
  const std::string_view name = NoteNameOf(target);
  auto crowd = crowds_.empty() ? crowds_.end() : crowds_.find(Fold(name));
  if (crowd == crowds_.end()) {
    std::vector<NoteRef> files = snapshot_.Named(name, kCrowdSize);
    if (files.size() < kCrowdSize) return files;
    if (const auto note = AtWholePath(snapshot_, folder, target, preferred)) return {*note};
    crowd = crowds_.emplace(Fold(name), Arrange(snapshot_.Named(name))).first;
  }
  std::vector<NoteRef> files = crowd->second.shallowest;
  const std::string path = PathFrom(folder, target).value_or("");
  const auto& groups = crowd->second.by_folder_name;
  if (const auto near = groups.find(Fold(FileNameOf(FolderOf(path)))); near != groups.end()) {
    files.insert(files.end(), near->second.begin(), near->second.end());
  }
  return files;
}

Resolver::Crowd Resolver::Arrange(const std::vector<NoteRef>& files) const {
  Crowd crowd;
  std::map<std::tuple<TableId, bool, bool>, std::vector<NoteRef>> shallowest;
  for (const NoteRef& file : files) {
    crowd.by_folder_name[Fold(FileNameOf(FolderOf(file.path())))].push_back(file);
    auto& best = shallowest[{file.table(), IsNotePath(file.path()), IsArchived(snapshot_, file)}];
    const auto order =
        Shallowness(file.path()) <=> Shallowness((best.empty() ? file : best.front()).path());
    if (std::is_lt(order)) best.clear();
    if (std::is_lteq(order)) best.push_back(file);
  }
  for (const auto& entry : shallowest) {
    crowd.shallowest.insert(crowd.shallowest.end(), entry.second.begin(), entry.second.end());
  }
  return crowd;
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
