// The methods of Env that are about the process and its user.

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/path.h"
#include "platform/env.h"
#include "platform/exit_handlers.h"
#include "platform/windows/api.h"
#include "platform/windows/descriptor.h"
#include "platform/windows/errors.h"
#include "platform/windows/facts.h"
#include "platform/windows/text.h"

// These need the above.
#include <bcrypt.h>
#include <corecrt_startup.h>
#include <userenv.h>

namespace datanotes {
namespace {

// The library is never unloaded: exit handlers and the VFS outlive the connection that loaded it.
bool PinLibrary() noexcept {
  static const wchar_t inside = 0;
  HMODULE library = nullptr;
  return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                            &inside, &library) != FALSE;
}
[[maybe_unused]] const bool kPinned = PinLibrary();

void RunExitHandlersInTime() {
  // By then the other threads have been killed, with whatever mutexes they held.
  if (RtlDllShutdownInProgress() == FALSE) RunExitHandlers();
}

std::wstring ProfileFolder() {
  HANDLE opened = nullptr;
  OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &opened);
  const Descriptor token(opened);
  std::array<wchar_t, MAX_PATH> folder{};
  DWORD room = folder.size();
  return GetUserProfileDirectoryW(token.get(), folder.data(), &room) != FALSE ? folder.data() : L"";
}

}  // namespace

// The coarse clock, which is also SQLite's.
int64_t Env::Now() {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  return NanosecondsOf(int64_t{now.dwHighDateTime} << 32 | now.dwLowDateTime);
}

void Env::Sleep(std::chrono::microseconds span) {
  // An ordinary sleep lasts until the clock's next tick, which may be 15 ms away.
  const Descriptor timer(CreateWaitableTimerExW(
      nullptr, nullptr, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_MODIFY_STATE | SYNCHRONIZE));
  LARGE_INTEGER due{};
  due.QuadPart = -std::max<int64_t>(span.count() * 10, 1);  // In ticks from now.
  if (!timer || SetWaitableTimer(timer.get(), &due, 0, nullptr, nullptr, FALSE) == FALSE ||
      WaitForSingleObject(timer.get(), INFINITE) != WAIT_OBJECT_0) {
    std::this_thread::sleep_for(span);
  }
}

Thread Env::StartThread(std::function<void()> body) { return std::thread(std::move(body)); }

void Env::OnFork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {}

// A library's own atexit would run it too late, so it joins those of the host's C library.
void Env::OnExit(void (*handler)()) {
  AddExitHandler(handler);
  _crt_atexit(RunExitHandlersInTime);
}

void Env::FillRandom(std::span<uint8_t> bytes) {
  if (const DWORD error = ErrorOfStatus(
          BCryptGenRandom(nullptr, bytes.data(), bytes.size(), BCRYPT_USE_SYSTEM_PREFERRED_RNG))) {
    Fail(Code::kIo, "the system gave no random bytes: {}; try again", SystemMessage(error));
  }
}

std::string Env::Variable(const char* name) {
  const std::wstring wide = Widen(name).value_or(L"");
  return Narrow(WideAnswer([&](wchar_t* buffer, DWORD room) {
    return GetEnvironmentVariableW(wide.c_str(), buffer, room);
  }));
}

std::string Env::UserName() {
  std::array<wchar_t, MAX_PATH> name{};
  DWORD room = name.size();
  return GetUserNameW(name.data(), &room) != FALSE ? Narrow(name.data()) : Variable("USERNAME");
}

std::string Env::UserFolder() {
  std::string folder = Variable("USERPROFILE");
  if (folder.empty()) folder = Narrow(ProfileFolder());
  if (folder.empty()) Fail(Code::kInvalid, "this user has no home folder; set USERPROFILE");
  return Absolute(folder);
}

// Not the one that roams, since a store belongs to its machine.
std::string Env::DataFolder() {
  const std::string chosen = Variable("LOCALAPPDATA");
  return chosen.empty() ? JoinPath(UserFolder(), "AppData/Local") : Absolute(chosen);
}

}  // namespace datanotes
