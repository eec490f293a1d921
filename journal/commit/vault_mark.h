#pragma once

#include <optional>

#include "journal/commit/plan.h"
#include "journal/home/home.h"
#include "platform/files.h"
#include "platform/presence.h"

// A vault may have several stores, as when two users share it. Their locks and plans are unknown to
// each other, so a commit that could be seen half done marks the vault itself while it is under
// way.
namespace datanotes {

// A file in the vault's own folder, which names the commit and its store.
inline constexpr const char* kVaultMark = ".datanotes-commit";

// The caller has the writer's turn. Throws if another store has left a commit unfinished, and
// otherwise sets the plan's mark, if it has one. Other stores wait for as long as the result lives.
std::optional<Presence> SetVaultMark(Files& files, const Home& home, const Plan& plan);

// For whoever finishes a commit that another process began.
Presence StandByVaultMark(Files& files, const Home& home);

// Waits for those of other stores who began to look at the vault before it was marked.
void AwaitLookers(const Presence& committing);

bool HasVaultMark(Files& files, const Plan& plan);
// Leaves another commit's mark alone.
void ClearVaultMark(Files& files, const Plan& plan);

// Waits for a commit of another store to end, and throws if it has been left unfinished. No other
// begins to change the notes for as long as the result lives.
[[nodiscard]] Presence BeginLook(Files& files, const std::optional<Home>& home);

}  // namespace datanotes
