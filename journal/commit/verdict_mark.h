#pragma once

#include <array>
#include <memory>
#include <string>
#include <utility>

#include "base/path.h"
#include "journal/commit/plan.h"
#include "journal/home/home.h"
#include "platform/env.h"
#include "platform/files.h"

namespace datanotes {

// An empty file beside the store, which says that a plan is not to be carried out. A full disk that
// keeps the store from forgetting the plan still takes this.
class VerdictMark {
 public:
  // Its writer took it back before any note changed, or recovery did afterwards.
  static VerdictMark Discarded(const Home& home, const Plan& plan) {
    return {home, "discarded-" + plan.token};
  }
  static VerdictMark Abandoned(const Home& home, const Plan& plan) {
    return {home, "abandoned-" + plan.token};
  }

  bool IsSet() const { return StatPath(*files_, name_).type != FileType::kMissing; }
  void Set() const {
    if (!IsSet()) files_->WriteNew(name_, "", "");
    files_->Sync(std::array<std::string, 1>{""});
  }
  void Clear() const { files_->Remove(name_); }

 private:
  VerdictMark(const Home& home, std::string name)
      : files_(env().OpenFiles(std::string(FolderOf(home.store)))), name_(std::move(name)) {}

  std::unique_ptr<Files> files_;
  std::string name_;
};

}  // namespace datanotes
