#include "journal/draft/draft.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace datanotes {
namespace {

constexpr const char* kBatch = "batch";

void AddToSummary(std::vector<SummaryPart>& parts, const Operation& operation) {
  // Each step copies the draft, so the steps past these are only counted.
  constexpr size_t kMostParts = 16;
  const auto same = std::ranges::find_if(parts, [&](const SummaryPart& part) {
    return part.summary == operation.summary && part.rows_of == operation.rows_of;
  });
  if (same != parts.end()) {
    ++same->steps;
  } else if (parts.size() < kMostParts) {
    parts.push_back({operation.summary, operation.rows_of, 1});
  }
}

}  // namespace

void AddStep(Draft& draft, const Operation& operation) {
  const bool mixed = draft.steps++ > 0 && draft.op != operation.op;
  draft.op = mixed ? kBatch : operation.op;
  if (mixed) {
    draft.summary.clear();
  } else {
    AddToSummary(draft.summary, operation);
  }
  if (!operation.statement.empty()) {
    const char* separator = draft.statements.empty()          ? ""
                            : draft.statements.ends_with(';') ? " "
                                                              : "; ";
    draft.statements = std::string(
        CutUtf8(draft.statements + separator + operation.statement, kMostStatementBytes));
  }
  if (operation.undoes != 0) draft.undoes.push_back(operation.undoes);
}

std::string SummaryOf(const Draft& draft) {
  if (draft.op == kBatch) return kBatch;
  std::string text;
  size_t untold = draft.steps;
  for (const SummaryPart& part : draft.summary) {
    text += (text.empty() ? "" : ", ") + part.summary;
    if (!part.rows_of.empty()) text += fmt::format(" {} rows of {}", part.steps, part.rows_of);
    untold -= part.steps;
  }
  return untold == 0 ? text : fmt::format("{}, and {} more", text, untold);
}

uint32_t NextIdentity(uint32_t& last, Author author) {
  last += last % 2 == static_cast<uint32_t>(author) ? 2 : 1;
  return last;
}

}  // namespace datanotes
