#include "platform/presence.h"

#include "base/error.h"
#include "platform/env.h"

namespace datanotes {
namespace {

// Each party locks one byte of the folder for each kind of work. None has the first or the last.
constexpr int64_t kBytesPerWork = int64_t{1} << 33;

int64_t FirstByteOf(Presence::Work work) { return static_cast<int64_t>(work) * kBytesPerWork; }

}  // namespace

Presence::Presence(const std::string& folder, uint32_t party, Work work) : party_(party) {
  try {
    folder_ = env().OpenShared(folder, SharedFile::Opening::kRead);
    folder_->Lock(SharedFile::Hold::kShared, FirstByteOf(work) + 1 + party_, 1);
  } catch (const Error& error) {
    if (error.code() == Code::kBusy) throw;
    folder_ = nullptr;
  }
}

bool Presence::Meets(Work work) const {
  const auto any_in = [&](int64_t offset, int64_t length) {
    return folder_->HoldOfOthers(FirstByteOf(work) + offset, length) != SharedFile::Hold::kNone;
  };
  const int64_t own = int64_t{1} + party_;
  return folder_ && (any_in(0, own) || any_in(own + 1, kBytesPerWork - own - 1));
}

}  // namespace datanotes
