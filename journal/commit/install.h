#pragma once

#include <functional>
#include <string>
#include <vector>

#include "journal/commit/plan.h"
#include "vault/files/files.h"

// A plan's work on the vault's files. Nothing here overwrites or deletes a text but the one that
// the plan expects: where it meets a hand edit, that note keeps the edit and the rest go on.
namespace datanotes {

// Gives a step's new text, by its place in the plan.
using StepTexts = std::function<std::string(size_t step)>;

// Refuses unless each file is as the plan expects, and fills in its new folders.
void VerifyPlan(Files& files, Plan& plan);

// Durably writes the new texts beside their places, under hidden names, so that a full disk or a
// closed folder shows before any note changes.
void StagePlan(Files& files, const Plan& plan, const StepTexts& texts);

// Takes back StagePlan, however far it came.
void UnstagePlan(Files& files, const Plan& plan);

// Durably puts a staged plan in place.
void InstallPlan(Files& files, const Plan& plan);

// Finishes a plan from wherever a crash left it. May itself be cut short and run again.
void ResumePlan(Files& files, const Plan& plan, const StepTexts& texts);

}  // namespace datanotes
