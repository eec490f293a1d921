#include "journal/links/link_graph.h"

#include <algorithm>

#include "base/path.h"
#include "base/progress.h"

namespace datanotes {

// Tarjan's strongly connected components, with a stack of its own, since a chain may be any length.
class LinkGraph::CycleSearch {
 public:
  CycleSearch(LinkGraph& graph, size_t column) : graph_(graph), column_(column) {}

  // Settles every row that `start` leads to.
  void Run(const NoteRef& start) {
    Enter(start);
    while (!path_.empty()) {
      Step& step = path_.back();
      if (step.ahead.empty()) {
        Leave();
        continue;
      }
      const NoteRef next = std::move(step.ahead.back());
      step.ahead.pop_back();
      if (graph_.cycles_.contains(CellKey(next.id(), column_))) continue;
      if (const auto met = places_.find(next.id()); met != places_.end()) {
        step.lowest = std::min(step.lowest, met->second);
        step.returns = true;
      } else {
        Enter(next);
      }
    }
  }

 private:
  struct Step {
    size_t place = 0;      // In `open_`.
    size_t lowest = 0;     // The lowest place that it leads back to.
    bool returns = false;  // It links straight to an open row, perhaps itself.
    std::vector<NoteRef> ahead;
  };

  void Enter(const NoteRef& row) {
    CheckInterrupt();
    Step step{.place = open_.size(), .lowest = open_.size()};
    graph_.ForEachLink(row, column_, [&](std::string_view, const std::optional<NoteRef>& file) {
      if (file && file->table() == row.table()) step.ahead.push_back(*file);
    });
    places_.emplace(row.id(), open_.size());
    open_.push_back(row.id());
    path_.push_back(std::move(step));
  }

  void Leave() {
    const Step step = std::move(path_.back());
    path_.pop_back();
    if (step.lowest < step.place) {
      path_.back().lowest = std::min(path_.back().lowest, step.lowest);
      return;
    }
    const auto first = open_.begin() + static_cast<ptrdiff_t>(step.place);
    std::shared_ptr<const Cycle> cycle;
    if (step.returns || open_.end() - first > 1)
      cycle = std::make_shared<Cycle>(first, open_.end());
    for (auto row = first; row != open_.end(); ++row)
      graph_.cycles_[CellKey(*row, column_)] = cycle;
    open_.erase(first, open_.end());
  }

  LinkGraph& graph_;
  size_t column_;
  std::vector<Step> path_;
  std::vector<NoteId> open_;  // Entered and not settled.
  std::unordered_map<NoteId, size_t> places_;
};

std::vector<NoteId> LinkGraph::Targets(const NoteRef& row, size_t column) {
  std::vector<NoteId> targets;
  ForEachLink(row, column, [&](std::string_view, const std::optional<NoteRef>& file) {
    if (file) targets.push_back(file->id());
  });
  std::sort(targets.begin(), targets.end());
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  return targets;
}

bool LinkGraph::Names(const NoteRef& row, size_t column, NoteId target) {
  if (snapshot().TableOf(row)->columns[column].type.type != Type::kList) {
    return std::ranges::binary_search(Targets(row, column), target);
  }
  const auto [known, fresh] = list_targets_.try_emplace(CellKey(row.id(), column));
  if (fresh) known->second = Targets(row, column);
  return std::ranges::binary_search(known->second, target);
}

std::vector<NoteRef> LinkGraph::Referrers(const Hop& hop, const NoteRef& target) {
  std::vector<NoteRef> rows = snapshot().LinkingTo(NoteNameOf(target.path()));
  std::erase_if(rows, [&](const NoteRef& row) {
    return snapshot().TableOf(row) != hop.table || !Names(row, hop.column, target.id());
  });
  return rows;
}

const LinkGraph::Cycle* LinkGraph::CycleOf(const NoteRef& row, size_t column) {
  if (IsNull(row.cell(column))) return nullptr;
  const uint64_t key = CellKey(row.id(), column);
  if (!cycles_.contains(key)) {
    // A single write to a leaf need not climb to the root. Many questions share their climbs.
    constexpr size_t kFewQuestions = 8;
    const auto refers = [&](const NoteRef& other) {
      return other.table() == row.table() && Names(other, column, row.id());
    };
    if (cycles_.size() < kFewQuestions &&
        std::ranges::none_of(snapshot().LinkingTo(NoteNameOf(row.path())), refers)) {
      cycles_.emplace(key, nullptr);
    } else {
      CycleSearch(*this, column).Run(row);
    }
  }
  return cycles_.at(key).get();
}

}  // namespace datanotes
