#include "tests/unit/disk/simulated_disk.h"

#include <utility>

#include "base/path.h"

namespace datanotes {

SimulatedDisk::SimulatedDisk(const Scratch& scratch)
    : scratch_(scratch), outer_(SwapEnv(*this)), vfs_(SimulateVfs(*this)) {}

SimulatedDisk::~SimulatedDisk() { SwapEnv(outer_); }

std::unique_ptr<Files> SimulatedDisk::OpenVault(const std::string& root) {
  return SimulateFiles(*this, root);
}

void SimulatedDisk::SetHook(Hook hook) {
  const std::lock_guard lock(mutex_);
  hook_ = std::move(hook);
}

void SimulatedDisk::StartRecording(Recording past) {
  const std::lock_guard lock(mutex_);
  recording_ = std::move(past);
}

size_t SimulatedDisk::RecordedSteps() {
  const std::lock_guard lock(mutex_);
  return recording_.value().steps();
}

Recording SimulatedDisk::StopRecording() {
  const std::lock_guard lock(mutex_);
  return std::exchange(recording_, std::nullopt).value();
}

std::optional<std::string> SimulatedDisk::Locate(std::string_view path) const {
  if (!IsUnder(path, scratch_.path())) return std::nullopt;
  return std::string(path.substr(scratch_.path().size() + 1));
}

int SimulatedDisk::Announce(const DiskCall& call) {
  const std::lock_guard lock(mutex_);
  return hook_ ? hook_(call) : 0;
}

}  // namespace datanotes
