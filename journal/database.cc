#include "journal/database.h"

#include <utility>

#include "base/error.h"
#include "journal/capture/tables_unknown.h"
#include "journal/commit/answer.h"
#include "journal/operations/put_off_links.h"
#include "journal/search/searcher.h"
#include "journal/shared_vault.h"
#include "platform/env.h"

namespace datanotes {
namespace {

Authorship AuthorshipOf(const Draft& draft, const Signature& signature) {
  static const std::string user = env().UserName();
  Json details = {{"summary", signature.summary.empty() ? SummaryOf(draft) : signature.summary}};
  if (!draft.statements.empty()) details["statement"] = draft.statements;
  details["actor"] = signature.actor;
  details["user_name"] = user;
  return {Now(), draft.op, draft.undoes, std::move(details)};
}

}  // namespace

Database::Database(const std::string& path, bool threads)
    : vault_(SharedVault::At(path, threads)), threads_(threads) {}

Database::~Database() { Rollback(); }

SharedVault& Database::vault() {
  if (vault_->inherited()) {
    const bool was_writing = draft_.has_value();
    Rollback();
    held_.reset();
    vault_ = SharedVault::At(vault_->engine().root(), threads_);
    if (delivers_) vault_->Deliver();
    if (was_writing) Fail(Code::kInvalid, "a transaction cannot cross a fork; roll it back");
  }
  return *vault_;
}

bool Database::inherited() const { return vault_->inherited(); }

Engine& Database::engine() { return vault().engine(); }

void Database::Deliver() {
  delivers_ = true;
  vault().Deliver();
}

Snapshot Database::Read() { return DependOnAll(State()); }

Snapshot Database::ReadNotes() {
  if (held_notes_) return *held_notes_;
  try {
    return Read();
  } catch (const TablesUnknown& unknown) {
    Snapshot notes = unknown.ReadNotes();
    if (holders_ > 0) held_notes_ = notes;
    return notes;
  }
}

Snapshot Database::ReadWithStore() {
  Engine& source = engine();
  if (!draft_ && !held_) return DependOnAll(Retain(source.RefreshWithStore()));
  source.RequireStore();
  return Read();
}

PastVault Database::ReadPast(const datanotes::Commit& revision) {
  constexpr size_t kRemembered = 4;
  const Snapshot present = ReadWithStore();
  if (holders_ == 0) return ReadPastVault(present, revision);
  const std::pair key(revision.id, present.head().commit);
  if (const auto known = past_vaults_.find(key); known != past_vaults_.end()) return known->second;
  if (past_vaults_.size() == kRemembered) past_vaults_.clear();
  return past_vaults_.emplace(key, ReadPastVault(present, revision)).first->second;
}

std::shared_ptr<const SearchResult> Database::Search(const std::string& query) {
  const Snapshot snapshot = ReadNotes();
  if (!searcher_) searcher_ = std::make_unique<Searcher>(ExcludedFiles::Read(engine().files()));
  return searcher_->Search(vault().search_index(), engine().home(), snapshot, query);
}

Snapshot Database::State() {
  Engine& source = engine();
  ClearBacklog();
  if (draft_) return Retain(draft_->now);
  return Retain(held_ ? *held_ : source.Refresh());
}

Snapshot Database::StateOf(std::string_view table) {
  if (!draft_ || draft_->backlog.empty() || inherited()) return State();
  const Table* found = draft_->now.schema().FindTable(table);
  const bool current =
      found != nullptr && !draft_->backlog.HasRowOf(draft_->now.catalog().IdOf(*found));
  return current ? Retain(draft_->now) : State();
}

void Database::Resume(const Snapshot& state) {
  if (&engine().Latest().store() == &state.store() && !held_) Retain(state);
}

void Database::DependOn(const Snapshot& state, TableId table) {
  if (keeps_reads()) reads_.Add(draft_ ? draft_->start : state, table);
}

Snapshot Database::DependOnAll(Snapshot state) {
  if (keeps_reads()) reads_.AddEverything(draft_ ? draft_->start : state);
  return state;
}

Snapshot Database::Peek() {
  Engine& source = engine();
  if (draft_) return draft_->now;
  return in_transaction() ? *held_ : source.Latest();
}

void Database::Release() {
  if (--holders_ > 0) return;
  held_notes_.reset();
  retained_.clear();
  kept_alive_.clear();
  past_vaults_.clear();
  searcher_ = nullptr;
  Keep(kept_);
}

void Database::KeepAlive(std::shared_ptr<const void> memory) {
  kept_alive_.insert(std::move(memory));
}

void Database::Keep(Kept kept) noexcept {
  kept_ = kept;
  if (holders_ > 0) return;
  if (kept != Kept::kState) held_.reset();
  if (kept == Kept::kNothing) reads_.Clear();
}

const Snapshot& Database::Retain(const Snapshot& snapshot) {
  if (!draft_ && (holders_ > 0 || kept_ == Kept::kState)) held_ = snapshot;
  if (holders_ > 0 &&
      (retained_.empty() || &retained_.back().vault_columns() != &snapshot.vault_columns())) {
    retained_.push_back(snapshot);
  }
  return snapshot;
}

void Database::Begin(std::chrono::milliseconds timeout) {
  Engine& source = engine();
  if (draft_) return;
  FileLock turn = source.TakeTurn(timeout);
  const Snapshot fresh = source.RefreshWithStore();
  reads_.RequireUnchanged(fresh);
  reads_.MoveTo(fresh);
  draft_.emplace(Retain(fresh));
  turn_ = std::move(turn);
}

void Database::Apply(const std::function<Operation(Edits&)>& step) {
  ClearBacklog();
  RunStep(step);
}

void Database::ApplyRow(const std::function<Operation(Edits&)>& step) {
  try {
    return RunStep(step);
  } catch (const BacklogInTheWay&) {
    ClearBacklog();
  } catch (const Error& error) {
    // A rule may have read a note that lags.
    if (error.code() != Code::kConstraint || draft_->backlog.empty()) throw;
    ClearBacklog();
  }
  RunStep(step);
}

void Database::ClearBacklog() {
  if (!draft_ || draft_->backlog.empty()) return;
  Files& files = engine().files();
  Edits edits(*draft_, files);
  datanotes::ClearBacklog(edits);
  draft_ = std::move(edits).FinishEarlierSteps();
}

void Database::RunStep(const std::function<Operation(Edits&)>& step) {
  Files& files = engine().files();
  DiscardPrepared();
  Edits edits(draft_.value(), files);
  const Operation operation = step(edits);
  draft_ = std::move(edits).Finish(operation);
}

void Database::Revert(Draft draft) {
  DiscardPrepared();
  draft_ = std::move(draft);
}

void Database::Prepare(const Signature& signature) {
  Engine& target = engine();
  if (!draft_ || prepared_) return;
  ClearBacklog();
  Changeset changeset = NetChanges(*draft_);
  if (!ChangesLog(draft_->start, changeset)) return;
  const std::vector<NoteId> touched = draft_->touched.Keys();
  EnforceAtCommit(draft_->start, draft_->now, draft_->deferred_problems);
  changeset.authorship = AuthorshipOf(*draft_, signature);
  prepared_answer_ = DescribeChanges(draft_->op, draft_->start, draft_->now, touched);
  prepared_ = target.Prepare(draft_->start, std::move(changeset));
}

void Database::Commit() noexcept {
  if (prepared_ && !vault_->inherited()) {
    last_commit_ = std::move(prepared_answer_);
    ++commit_count_;
    // Not the recorded state, which may hold a hand edit that an unfinished SELECT has not seen.
    reads_.MoveTo(draft_->now);
    const bool changes_webhooks = !draft_->webhook_changes.empty();
    draft_.reset();  // Makes room for the new snapshot.
    try {
      const Recorded recorded = vault_->engine().Finish(std::move(prepared_));
      RememberMigration(recorded.migration_id);
      last_commit_.update(DescribeRecorded(recorded));
      if (changes_webhooks) Deliver();
      Retain(recorded.snapshot);
    } catch (const std::exception&) {
      migrations_.clear();  // So that undo() takes no earlier one for the last.
      held_.reset();        // The commit is durable, and the next Read finishes it.
    }
  }
  Rollback();
}

void Database::Rollback() noexcept {
  try {
    DiscardPrepared();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): SQLite hears no failure here.
  }
  draft_.reset();
  turn_.reset();
}

void Database::RememberMigration(const std::string& id) {
  constexpr size_t kRemembered = 10'000;
  if (!id.empty()) migrations_.push_back(id);
  if (migrations_.size() > kRemembered) migrations_.pop_front();
}

void Database::DiscardPrepared() {
  // A commit that was prepared before a fork is the parent's to end.
  if (prepared_ && !vault_->inherited()) vault_->engine().Discard(std::move(prepared_));
  prepared_ = nullptr;
}

}  // namespace datanotes
