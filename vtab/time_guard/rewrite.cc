// TimeFlow: the form of a refused statement that works.

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "journal/sqlite/sql.h"
#include "vtab/time_guard/time_flow.h"

namespace datanotes {

std::optional<TimeFlow::Rewrite> TimeFlow::SayWhichVersion(Tokens statement) const {
  const std::string_view sql = SourceOf(statement.first(IndexOf(statement, {";"})));
  const Scans pinned = Pinned();
  const Site* site = nullptr;
  for (const Site& each : sites_) {
    const char* start = SourceOf(each.from).data();
    const bool in_statement =
        std::less_equal()(sql.data(), start) && std::less()(start, sql.data() + sql.size());
    if (!in_statement || !tested_.contains(each.scan) || pinned.contains(each.scan)) continue;
    // One that has a condition may only be waiting for the version of another.
    const bool waits = std::ranges::find(pins_, each.scan, &Pin::scan) != pins_.end();
    if (site == nullptr || !waits) site = &each;
    if (!waits) break;
  }
  if (site == nullptr) return std::nullopt;

  const std::string column = fmt::format("{}.{}", site->name, columns_.version);
  const std::string present = fmt::format("{} = (SELECT max(version) FROM describe_history({}))",
                                          column, QuoteText(columns_.table_names.back()));
  const std::string every = column + " >= 0";
  // In a join, the version is mostly there to choose the other side's.
  const std::string& added = site->joined ? present : every;
  const std::string_view from = SourceOf(site->from);
  const std::string_view where = SourceOf(site->where);
  const auto through = [&](std::string_view part) {
    return static_cast<size_t>(part.data() - sql.data()) + part.size();
  };
  return Rewrite{.sql = fmt::format("{} WHERE {}{}{}", sql.substr(0, through(from)), added,
                                    where.empty() ? "" : fmt::format(" AND ({})", where),
                                    sql.substr(through(where.empty() ? from : where))),
                 .meaning = site->joined
                                ? fmt::format("the present (for every version, put {})", every)
                                : "every version"};
}

}  // namespace datanotes
