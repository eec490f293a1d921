#pragma once

#include <string>
#include <vector>

#include "journal/commit/plan.h"
#include "journal/commit/rewrite.h"
#include "journal/commit/step_files.h"
#include "platform/files.h"

// A plan's work on the vault's files. Nothing here overwrites or deletes a text but the one that
// the plan expects: where it meets a hand edit, both texts are kept and the other notes go on.
namespace datanotes {

// Refuses unless each file is as the plan expects and may be written, and fills in what the plan
// leaves to the disk.
void VerifyPlan(Files& files, Plan& plan);

// Durably writes the new texts beside their places, under hidden names, so that a full disk or a
// closed folder shows before any note changes. The plan's VaultMark is set first.
void StagePlan(Files& files, const Plan& plan, const PlanTexts& texts);

// Takes back StagePlan, however far it came.
void UnstagePlan(Files& files, const Plan& plan);

// Durably removes those of the plan's old folders that are empty. The rest of it must be durable.
void RemoveOldFolders(Files& files, const Plan& plan);

// The folders whose entries the plan changes, and the path by which staging tries one of them.
std::vector<std::string> FoldersOf(const Plan& plan);
std::string ProbePath(const Plan& plan, const std::string& folder);

// Puts a plan in place from wherever its steps have come to: at first, from staged.
class Installer {
 public:
  Installer(Files& files, const Plan& plan, PlanTexts texts);
  Installer(const Installer&) = delete;
  Installer& operator=(const Installer&) = delete;

  // What it does is durable once the plan's folders are synced.
  std::vector<Conflict> Run();
  // Only the first part of that, which moves no note.
  void RewriteNotes();

  Installation job;
  std::vector<StepFiles> steps;
  std::vector<Rewrite> rewrites;  // One for each step that has a staged file.
};

}  // namespace datanotes
