#include "journal/home/home.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "journal/home/home_owner.h"
#include "platform/files.h"
#include "platform/lock.h"
#include "vault/note/ids.h"

// Each home is a folder whose `owner` file says which vault it belongs to. That file is the truth.
// `index/<key>/<home>` only narrows the search, so a stale entry there does no harm.
namespace datanotes {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxOwnerBytes = size_t{1} << 20;

std::string Variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set one.
  return value != nullptr ? value : "";
}

fs::path DataFolder() {
  if (fs::path chosen = Variable("DATANOTES_HOME"); !chosen.empty()) return chosen;
  fs::path data = Variable("XDG_DATA_HOME");
  if (!data.is_absolute()) data = fs::path(UserFolder()) / ".local/share";
  return data / "datanotes-sqlite";
}

// A sweep would find the store's files, and recording them would change them again.
void RefuseInsideVault(const fs::path& homes, const std::string& root) {
  const fs::path inside = homes.lexically_relative(root);
  const auto is_outside_or_hidden = [](const fs::path& name) {
    return name.native().starts_with('.') && name != ".";
  };
  if (std::none_of(inside.begin(), inside.end(), is_outside_or_hidden)) {
    Fail(Code::kInvalid,
         "the store would lie among the vault's notes, in '{}'; set DATANOTES_HOME to a folder "
         "outside the vault, or to one whose name starts with a dot",
         homes.native());
  }
}

[[noreturn]] void FailToMake(const fs::path& path, std::error_code error) {
  Fail(error == std::errc::no_space_on_device ? Code::kFull : Code::kDenied,
       "cannot make '{}' for the store: {}; set DATANOTES_HOME to a folder that you can write to",
       path.native(), error.message());
}

void MakePrivateFolder(const fs::path& folder) {
  std::error_code ignored;
  if (fs::is_directory(folder, ignored)) return;
  MakePrivateFolder(folder.parent_path());
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    FailToMake(folder, {errno, std::generic_category()});
  }
}

void MakePrivateFile(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) FailToMake(file, {errno, std::generic_category()});
  close(descriptor);
}

// The folder that holds all of a user's homes.
class Homes {
 public:
  explicit Homes(fs::path folder) : folder_(std::move(folder)), files_(OpenDisk(folder_)) {}

  struct Found {
    std::string name;
    HomeOwner owner;
  };

  // The home with the best claim among those under `keys`; of equals, the last to change hands.
  std::optional<Found> Find(const HomeOwner& vault, const std::vector<std::string>& keys) const {
    std::optional<Found> best;
    std::pair<OwnerMatch, int64_t> best_rank;
    for (const std::string& key : keys) {
      for (const FolderEntry& home :
           files_->List("index/" + key).value_or(std::vector<FolderEntry>())) {
        const auto record = files_->Read(home.name + "/owner", kMaxOwnerBytes);
        const auto owner = record ? DecodeOwner(record->bytes) : std::nullopt;
        if (!owner) continue;
        const std::pair rank(MatchOwner(vault, *owner), record->stamp.modified);
        if (rank.first == OwnerMatch::kNone || (best && rank <= best_rank)) continue;
        best = Found{home.name, *owner};
        best_rank = rank;
      }
    }
    return best;
  }

  std::optional<std::string> Recall(const std::string& key) const {
    for (const FolderEntry& home :
         files_->List("index/" + key).value_or(std::vector<FolderEntry>())) {
      const auto record = files_->Read(home.name + "/owner", kMaxOwnerBytes);
      const auto owner = record ? DecodeOwner(record->bytes) : std::nullopt;
      if (owner && PathKey(owner->path) == key) return owner->path;
    }
    return std::nullopt;
  }

  // Durably, since a commit may be prepared in the home at once.
  void Give(const std::string& name, const HomeOwner& vault) const {
    const std::string staged = name + "/owner.new";
    MakePrivateFolder(folder_ / name);
    MakePrivateFile(folder_ / name / "store.lock");
    files_->Remove(staged);
    files_->WriteNew(staged, EncodeOwner(vault), name + "/store.lock");
    std::vector<std::string> made{staged, "index", ""};
    for (const std::string& key : IndexKeys(vault)) {
      made.push_back("index/" + key);
      MakePrivateFolder(folder_ / made.back());
      MakePrivateFile(folder_ / made.back() / name);
    }
    files_->Sync(made);
    std::error_code error;
    fs::rename(folder_ / staged, folder_ / name / "owner", error);
    if (error) FailToMake(folder_ / name / "owner", error);
    files_->Sync(std::array{name});
  }

  std::string Claim(HomeOwner vault) const {
    const auto is_settled = [&](const std::optional<Found>& found) {
      // A metastore that is broken or gone does not take the vault's id away.
      if (found && vault.id.empty()) vault.id = found->owner.id;
      return found && EncodeOwner(found->owner) == EncodeOwner(vault);
    };
    const HomeOwner given = vault;
    const std::vector<std::string> keys = IndexKeys(vault);
    if (const auto found = Find(given, {keys.front()}); is_settled(found)) return found->name;

    const auto lock = FileLock::Take(folder_, std::chrono::seconds(30));
    if (!lock) Fail(Code::kBusy, "another process keeps '{}' locked; try again", folder_.native());
    vault = given;
    const auto found = Find(given, keys);
    std::string name = found ? found->name : RandomHex(8);
    if (!is_settled(found)) Give(name, vault);
    return name;
  }

 private:
  fs::path folder_;
  std::unique_ptr<Files> files_;
};

}  // namespace

std::string UserFolder() {
  if (std::string folder = Variable("HOME"); !folder.empty()) return folder;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
  if (found == nullptr) Fail(Code::kInvalid, "this user has no home folder; set HOME");
  return found->pw_dir;
}

std::string ExpandUserFolder(const std::string& path) {
  return path == "~" || path.starts_with("~/") ? UserFolder() + path.substr(1) : path;
}

std::optional<std::string> RecallVault(const std::string& key) {
  std::error_code missing;
  const fs::path homes = fs::canonical(DataFolder() / "stores", missing);
  return missing ? std::nullopt : Homes(homes).Recall(key);
}

bool HasHome(const std::string& root) {
  try {
    const HomeOwner vault = DescribeVault(root, "");
    return Homes(DataFolder() / "stores").Find(vault, IndexKeys(vault)).has_value();
  } catch (const Error&) {
    return false;
  }
}

Home FindHome(const std::string& root, const std::string& vault_id) {
  const fs::path wanted = DataFolder() / "stores";
  std::error_code error;
  fs::path homes = fs::absolute(wanted, error);
  if (!error) homes = fs::weakly_canonical(homes, error);
  if (error) FailToMake(wanted, error);
  RefuseInsideVault(homes, root);
  MakePrivateFolder(homes);

  const fs::path folder = homes / Homes(homes).Claim(DescribeVault(root, vault_id));
  Home home{.store = folder / "store.db",
            .cache = folder / "cache",
            .store_lock = folder / "store.lock",
            .queue_lock = folder / "queue.lock",
            .delivery_lock = folder / "delivery.lock"};
  for (const std::string& lock : {home.store_lock, home.queue_lock, home.delivery_lock}) {
    MakePrivateFile(lock);
  }
  return home;
}

}  // namespace datanotes
