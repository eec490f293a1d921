#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "journal/sqlite/tokens.h"
#include "vtab/time_guard/column_uses.h"
#include "vtab/time_guard/host_schema.h"
#include "vtab/time_guard/scope.h"

namespace datanotes {

// Follows one table's time columns through a statement and the views and triggers that it reaches:
// through aliases, subqueries and expressions, to the conditions that test them.
class TimeFlow {
 public:
  enum class Verdict : uint8_t {
    kNoPresentScan,  // Every scan of the table is told which versions to read.
    kHarmless,       // One reads the present, and no condition tests the time of such a scan.
    kHarmful,
  };

  struct Rewrite {
    std::string sql;
    std::string meaning;  // Which versions it reads.
  };

  // The names in `columns` are in lower case.
  TimeFlow(const TimeColumns& columns, HostSchema& host) : columns_(columns), host_(host) {}

  // Call it once. Throws UnclearSql.
  Verdict Judge(Tokens statement);
  // The statement that was judged harmful, with a condition on one more of its scans.
  std::optional<Rewrite> SayWhichVersion(Tokens statement) const;

  // Instead of Judge, follows `columns` as ordinary ones. Gives their uses in the statements so
  // far, or nullopt if none of those reads the table. Throws UnclearSql.
  std::optional<ColumnUses> AddUses(Tokens statement);

 private:
  // `scan` is given a condition on its time, once the values of `needs` are settled.
  struct Pin {
    size_t scan = 0;
    Scans needs;
  };
  // A scan that the WHERE of its SELECT could give its time.
  struct Site {
    size_t scan = 0;
    std::string_view name;
    Tokens from;
    Tokens where;
    bool joined = false;
  };
  // The parts of a SELECT, UPDATE or DELETE, each without its keyword.
  struct Clauses {
    Tokens head;
    Tokens from;
    Tokens where;
    Tokens having;
    Tokens window;
    Tokens set;
    Tokens group;
    Tokens order;
    std::vector<Tokens> listings;  // LIMIT and RETURNING.
  };
  struct TableName {
    std::string schema;
    std::string name;
    size_t length = 0;  // In tokens.
  };

  // statements.cc
  Scans Pinned() const;
  void ReadStatement(Tokens tokens, Scope scope);
  void ReadWrite(Tokens tokens, Scope& scope);
  void ReadInsert(Tokens tokens, Scope& scope);
  void ReadTriggersOn(const std::string& table, const FlowColumns& columns = {});
  FlowColumns ReadView(const HostObject& view);
  Tokens Keep(std::string_view sql);

  // queries.cc
  static bool IsQuery(Tokens tokens);
  static Clauses SplitClauses(Tokens tokens);
  static Tokens ReadWith(Tokens tokens, CommonTables& common);
  static FlowColumns Renamed(FlowColumns columns, Tokens names);
  FlowColumns ReadQuery(Tokens tokens, Scope scope);
  FlowColumns ReadSelect(Tokens tokens, Scope scope);
  FlowColumns ReadResults(Tokens tokens, Scope& scope);
  void ReadClauses(const Clauses& clauses, Scope& scope, const FlowColumns& results = {});

  // joins.cc
  static TableName ReadTableName(Tokens tokens, const Scope& scope);
  void ReadFrom(Tokens tokens, Scope& scope);
  Tokens AddItem(Tokens tokens, Scope& scope);
  void ReadUsing(Tokens names, bool natural, size_t first, Scope& scope);
  void ReadJoinConditions(Scope& scope);
  FromItem ReadNamedItem(const TableName& table, const Scope& scope);
  FromItem ReadStoredItem(const TableName& table);

  // conditions.cc
  // `joined` is the right side, if this is the ON of a LEFT JOIN.
  void ReadCondition(Tokens tokens, Scope& scope, const FromItem* joined = nullptr);
  bool ReadPin(Tokens column, Tokens operand, Scope& scope, const FromItem* joined);
  // A comparison is a condition by another name, as in sum(version = 2), unless it is just `shown`.
  Scans ReadValue(Tokens tokens, Scope& scope, bool shown = false);
  Scans ReadTerm(Tokens tokens, Scope& scope, bool shown);
  Scans ReadGroup(Tokens tokens, size_t index, Scope& scope, bool shown);
  Scans ReadCase(Tokens tokens, Scope& scope, bool shown);
  Scans ReadWindow(Tokens tokens, Scope& scope);
  static Scans ScansOf(const FlowColumns& columns);
  void Test(const Scans& scans) { tested_.insert(scans.begin(), scans.end()); }
  static void NoteUse(bool& use, const Scans& scans) { use = use || !scans.empty(); }

  const TimeColumns& columns_;
  HostSchema& host_;
  bool follows_time_ = true;
  size_t scan_count_ = 0;
  std::vector<Site> sites_;
  std::vector<Pin> pins_;
  Scans tested_;
  ColumnUses uses_;
  int depth_ = 0;
  int queries_ = 0;
  std::set<std::string> written_;  // The tables whose triggers have been read.
  std::deque<std::vector<Token>> kept_;
};

}  // namespace datanotes
