// The methods of Env that take a call or two.

#include <fcntl.h>
#include <pthread.h>
#include <pwd.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "base/error.h"
#include "base/path.h"
#include "platform/env.h"
#include "platform/exit_handlers.h"
#include "platform/posix/dialect.h"
#include "platform/posix/status.h"

namespace datanotes {
namespace {

// For a call that has just returned `result`.
std::error_code ErrorOfCall(int result) {
  return {result < 0 ? errno : 0, std::generic_category()};
}

std::optional<std::string> FieldOfUser(char* passwd::*field) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? std::optional<std::string>(found->*field) : std::nullopt;
}

}  // namespace

std::string Env::CurrentFolder() {
  std::error_code deleted;
  return std::filesystem::current_path(deleted);
}

std::string Env::Absolute(const std::string& path) { return std::filesystem::absolute(path); }

std::string Env::RealPath(const std::string& path, std::error_code& error) {
  return std::filesystem::canonical(path, error);
}

std::string Env::RealPathSoFar(const std::string& path, std::error_code& error) {
  const auto absolute = std::filesystem::absolute(path, error);
  return error ? "" : weakly_canonical(absolute, error).string();
}

std::string Env::NativePath(const std::string& path) { return path; }

PathStatus Env::Stat(const std::string& path) {
  struct stat status {};
  if (const auto error = ErrorOfCall(stat(path.c_str(), &status))) return {.error = error};
  return {TypeOfMode(status.st_mode), status.st_size, FileOfStatus(status)};
}

bool Env::IsTaken(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0;
}

std::error_code Env::MakePrivateFolder(const std::string& path) {
  const auto error = ErrorOfCall(mkdir(path.c_str(), S_IRWXU));
  return error == std::errc::file_exists ? std::error_code() : error;
}

std::error_code Env::MakePrivateFile(const std::string& path, IfExists if_exists,
                                     std::initializer_list<std::string_view> parts) {
  const int flags = if_exists == IfExists::kFail ? O_WRONLY | O_EXCL : O_RDONLY;
  const Descriptor file(open(path.c_str(), flags | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  for (std::string_view part : parts) {
    while (file && !part.empty()) {
      const ssize_t count = Retried([&] { return write(file.get(), part.data(), part.size()); });
      if (count < 0) return ErrorOfCall(-1);
      part.remove_prefix(count);
    }
  }
  return {file.error(), std::generic_category()};
}

std::error_code Env::Rename(const std::string& from, const std::string& to) {
  return ErrorOfCall(rename(from.c_str(), to.c_str()));
}

void Env::Remove(const std::string& path) { remove(path.c_str()); }

int64_t Env::Now() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

void Env::Sleep(std::chrono::microseconds span) { std::this_thread::sleep_for(span); }

Thread Env::StartThread(std::function<void()> body) {
  // A thread inherits the mask of its creator, so no signal reaches it even as it starts.
  sigset_t all;
  sigset_t original;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &original);
  const auto restore = [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> restorer(&original, restore);
  return std::thread(std::move(body));
}

void Env::OnFork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

void Env::OnExit(void (*handler)()) {
  AddExitHandler(handler);
  std::atexit(RunExitHandlers);
}

void Env::FillRandom(std::span<uint8_t> bytes) {
  if (const auto error = ErrorOfCall(getentropy(bytes.data(), bytes.size()))) {
    Fail(Code::kIo, "the system gave no random bytes: {}; allow getrandom", error.message());
  }
}

std::string Env::Variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set one.
  return value != nullptr ? value : "";
}

std::string Env::UserName() {
  return FieldOfUser(&passwd::pw_name).value_or(std::to_string(geteuid()));
}

std::string Env::UserFolder() {
  if (std::string folder = Variable("HOME"); !folder.empty()) return folder;
  if (auto folder = FieldOfUser(&passwd::pw_dir)) return *std::move(folder);
  Fail(Code::kInvalid, "this user has no home folder; set HOME");
}

std::string Env::DataFolder() {
  const std::string chosen = Variable("XDG_DATA_HOME");
  return chosen.starts_with('/') ? chosen : JoinPath(UserFolder(), kUsualDataFolder);
}

}  // namespace datanotes
