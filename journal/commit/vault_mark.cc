#include "journal/commit/vault_mark.h"

#include <fmt/core.h>

#include <chrono>
#include <sstream>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "platform/await.h"
#include "platform/test_control.h"
#include "vault/note/ids.h"

namespace datanotes {
namespace {

// A line for each. All are empty if the mark is torn, or may not be read.
struct MarkFields {
  std::string token;
  std::string process;
  std::string user;
  std::string store;
  bool torn = false;  // Its commit has changed no note.

  bool operator==(const MarkFields&) const = default;
};

// Process ids repeat among containers.
const char* ProcessName() {
  static const auto* const name = new std::string(RandomHex(4));  // Threads outlive static objects.
  return name->c_str();
}

// A home's name is random, and the same wherever its folder is mounted.
uint32_t PartyOf(std::string_view store) {
  return static_cast<uint32_t>(Digest(FileNameOf(FolderOf(store))));
}

std::optional<MarkFields> ReadVaultMark(Files& files) {
  constexpr size_t kMostBytes = size_t{1} << 16;
  const auto file = files.Read(kVaultMark, kMostBytes);
  if (!file) return std::nullopt;
  MarkFields mark;
  std::istringstream lines(file->bytes);
  for (std::string* field : {&mark.token, &mark.process, &mark.user, &mark.store}) {
    std::getline(lines, *field);
  }
  return lines.good() ? mark : MarkFields{.torn = true};
}

// Another user's mark may be closed to us.
std::optional<MarkFields> FindVaultMark(Files& files) {
  try {
    return ReadVaultMark(files);
  } catch (const Error& error) {
    if (error.code() != Code::kDenied) throw;
  }
  files.OpenFolder("");  // Throws if it is the whole vault that is closed.
  if (StatPath(files, kVaultMark).type != FileType::kFile) return std::nullopt;
  return MarkFields{};
}

bool IsForeign(const std::optional<MarkFields>& mark, uint32_t party) {
  return mark && !mark->torn && (mark->store.empty() || PartyOf(mark->store) != party);
}

std::string AuthorOf(const MarkFields& mark) {
  if (mark.store.empty()) return fmt::format("the owner of '{}'", kVaultMark);
  return fmt::format("user '{}' with the store '{}'", mark.user, mark.store);
}

[[noreturn]] void FailUnfinished(const MarkFields& mark) {
  Fail(Code::kInvalid,
       "the vault holds an unfinished commit by {}; that user must open the vault, with the same "
       "DATANOTES_HOME, to finish it. If that store is lost, delete '{}' to take the notes as they "
       "are",
       AuthorOf(mark), kVaultMark);
}

}  // namespace

std::optional<Presence> SetVaultMark(Files& files, const Home& home, const Plan& plan) {
  const auto mark = FindVaultMark(files);
  if (IsForeign(mark, PartyOf(home.store))) FailUnfinished(*mark);
  if (!plan.marks_vault) return std::nullopt;
  Presence committing = StandByVaultMark(files, home);
  if (mark) files.Remove(kVaultMark);  // Its plan went with a store that has been replaced.
  files.WriteNew(kVaultMark,
                 fmt::format("{}\n{}\n{}\n{}\n", plan.token, ProcessName(),
                             plan.authorship.details.value("user_name", ""), home.store),
                 "");
  return committing;
}

Presence StandByVaultMark(Files& files, const Home& home) {
  return {files.Root(), PartyOf(home.store), Presence::Work::kCommitting};
}

void AwaitLookers(const Presence& committing) {
  constexpr std::chrono::seconds kPatience(30);
  if (!Await(kPatience, [&] { return !committing.Meets(Presence::Work::kLooking); })) {
    Fail(Code::kBusy, "a process with another store keeps reading the vault; is it stopped?");
  }
}

bool HasVaultMark(Files& files, const Plan& plan) {
  const auto mark = ReadVaultMark(files);
  return mark && mark->token == plan.token;
}

void ClearVaultMark(Files& files, const Plan& plan) {
  const auto mark = plan.marks_vault ? ReadVaultMark(files) : std::nullopt;
  if (mark && (mark->torn || mark->token == plan.token)) files.Remove(kVaultMark);
}

Presence BeginLook(Files& files, const std::optional<Home>& home) {
  constexpr std::chrono::minutes kPatience(2);
  const uint32_t party = home ? PartyOf(home->store) : 0;
  std::optional<Presence> looking;
  std::optional<MarkFields> mark;
  const auto is_clear = [&] {
    looking.emplace(files.Root(), party, Presence::Work::kLooking);
    mark = FindVaultMark(files);
    if (!IsForeign(mark, party)) return true;
    const bool alive = looking->Meets(Presence::Work::kCommitting);
    // If our own store has just failed, its commit may be waiting for this thread.
    if (alive && !home && mark->process == ProcessName()) return true;
    if (!alive && FindVaultMark(files) == mark) FailUnfinished(*mark);
    looking.reset();
    PausePoint("awaiting_commit");
    return false;
  };
  if (!Await(kPatience, is_clear)) {
    Fail(Code::kBusy, "a commit by {} has taken two minutes; is its process stopped?",
         AuthorOf(*mark));
  }
  return *std::move(looking);
}

}  // namespace datanotes
