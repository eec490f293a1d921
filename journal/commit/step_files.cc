#include "journal/commit/step_files.h"

#include <fmt/core.h>

#include "vault/error.h"
#include "vault/limits.h"
#include "vault/note/file_name.h"
#include "vault/path.h"
#include "vault/text.h"

namespace datanotes {

StepFiles::StepFiles(Files& files, const Plan& plan, size_t index)
    : files_(files),
      step_(plan.steps[index]),
      staged_(JoinPath(FolderOf(step_.from.empty() ? step_.to : step_.from),
                       fmt::format(".datanotes-{}-{}", plan.token, index))),
      aside_(staged_ + "-aside") {}

void StepFiles::Stage(std::string_view text) { files_.WriteNew(staged_, text, step_.from); }

bool StepFiles::Rewrite() {
  // Looking first spares an edited note the swap there and back, in which a second edit could land.
  const bool unedited = RestsAt(step_.from, step_.old_digest);
  if (!step_.writes()) return unedited;
  if (unedited && files_.Exchange(staged_, step_.from)) return SettleDisplaced();
  files_.Remove(staged_);
  return false;
}

void StepFiles::Depart() {
  if (files_.Move(step_.from, aside_) && step_.to.empty()) Arrive();
}

void StepFiles::Arrive() {
  if (step_.to.empty() && RestsAt(aside_, step_.old_digest)) {
    files_.Remove(aside_);
  } else if ((step_.to.empty() || !files_.Move(aside_, step_.to)) &&
             !files_.Move(aside_, step_.from)) {
    Rescue(aside_);
  }
}

void StepFiles::Create() {
  if (!files_.Move(staged_, step_.to)) files_.Remove(staged_);
}

StepFiles::Progress StepFiles::Resume(std::string_view text) {
  const bool rewrites = step_.writes() && !step_.from.empty();
  if (rewrites) MendExchange(files_, staged_, step_.from);
  if (step_.moves()) DropSecondLink(step_.from, step_.to);
  for (const std::string* kept : {&step_.from, &step_.to}) DropSecondLink(aside_, *kept);
  if (Exists(aside_)) {
    ClearStaged(text);
    MakeWay();
    return Progress::kAside;
  }
  const bool rewritten = rewrites && Holds(step_.from, step_.new_digest);
  if (rewritten && Exists(staged_) && !Holds(staged_, step_.new_digest)) {
    if (!SettleDisplaced()) return Progress::kOver;
  }
  ClearStaged(text);
  if (!step_.to.empty() && Holds(step_.to, step_.new_digest)) return Progress::kOver;
  if (!rewritten && !step_.from.empty() && !RestsAt(step_.from, step_.old_digest))
    return Progress::kOver;
  MakeWay();
  if (rewritten) return Progress::kRewritten;
  if (step_.writes()) Stage(text);
  return Progress::kStaged;
}

// Makes the folders above the new path, which a power cut or a user may have taken away.
void StepFiles::MakeWay() {
  if (step_.to == step_.from) return;
  for (size_t end = 0; (end = step_.to.find('/', end + 1)) != std::string::npos;) {
    files_.MakeFolder(step_.to.substr(0, end));
  }
}

bool StepFiles::Exists(const std::string& path) {
  return StatPath(files_, path).type != FileType::kMissing;
}

bool StepFiles::Holds(const std::string& path, uint64_t digest) {
  try {
    const auto file = files_.Read(path, kMaxNoteBytes);
    return file && Digest(file->bytes) == digest;
  } catch (const Error& error) {
    if (error.code() != Code::kTooBig) throw;
    return false;
  }
}

// A writer is asked for first: once there is none, the bytes are final.
bool StepFiles::RestsAt(const std::string& path, uint64_t digest) {
  return !files_.HasWriter(path) && Holds(path, digest);
}

// The staged name has what the note held. That goes only if it is the old text; else it goes back.
bool StepFiles::SettleDisplaced() {
  if (RestsAt(staged_, step_.old_digest)) {
    files_.Remove(staged_);
    return true;
  }
  if (files_.Exchange(staged_, step_.from) && RestsAt(staged_, step_.new_digest)) {
    files_.Remove(staged_);
  } else {
    Rescue(staged_);
  }
  return false;
}

// Removes the staged file if it is ours, whole or torn, or the old text.
void StepFiles::ClearStaged(std::string_view text) {
  if (!Exists(staged_)) return;
  const auto file = files_.Read(staged_, kMaxNoteBytes);
  const bool known = file && (text.starts_with(file->bytes.substr(0, file->bytes.find('\0'))) ||
                              Digest(file->bytes) == step_.old_digest);
  if (known) {
    files_.Remove(staged_);
  } else {
    Rescue(staged_);
  }
}

// Some file systems move a file by linking and then unlinking it, and a crash may come between.
void StepFiles::DropSecondLink(const std::string& path, const std::string& kept) {
  // Where case is ignored, two spellings are one name and not two links.
  if (kept.empty() || Fold(path) == Fold(kept)) return;
  const FolderEntry entry = StatPath(files_, path);
  if (entry.type == FileType::kFile && entry.stamp == StatPath(files_, kept).stamp)
    files_.Remove(path);
}

// Two hand edits have crossed ours. This one stays, where check_table will point to it.
void StepFiles::Rescue(const std::string& hidden) {
  constexpr size_t kMostNameBytes = 100;  // So that the longer name fits wherever the note's did.
  const std::string& path = step_.from.empty() ? step_.to : step_.from;
  const std::string stem =
      JoinPath(FolderOf(path),
               fmt::format("{} (conflicted copy)", CutUtf8(NoteNameOf(path), kMostNameBytes)));
  files_.Move(hidden, FreePath(stem, [&](const std::string& path) { return Exists(path); }));
}

}  // namespace datanotes
