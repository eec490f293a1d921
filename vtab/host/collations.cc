#include "vtab/host/collations.h"

#include <fmt/format.h>

#include <string_view>

#include "journal/sqlite/shown_type.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

// Before 3.42, a join's Bloom filter takes texts of different lengths for unequal, whatever their
// collation. This is the only switch for it but that of all automatic indexes, without which the
// host's own joins would crawl. Its meaning is fixed, since those releases are.
void DisableFaultyBloomFilters(sqlite3* connection) {
  constexpr int kFirstSoundRelease = 3'042'000;
  constexpr unsigned kBloomFilter = 0x80000;
  if (sqlite3_libversion_number() < kFirstSoundRelease) {
    sqlite3_test_control(SQLITE_TESTCTRL_OPTIMIZATIONS, connection, kBloomFilter);
  }
}

// Registers it under its name and under a short one.
void RegisterCollation(Session& session, const Collation& collation) {
  if (session.collations().contains(collation.name)) return;
  DisableFaultyBloomFilters(session.connection());
  const std::string short_name = fmt::format("dn{:04x}", session.collations().size() + 1);
  for (const char* name : {collation.name.c_str(), short_name.c_str()}) {
    AddCollation(session.connection(), name, collation);
  }
  session.collations().emplace(collation.name, short_name);
}

}  // namespace

std::string CollatedType(Session& session, const std::string& type, const Collation& collation) {
  if (collation.name.empty()) return type;
  RegisterCollation(session, collation);
  return fmt::format("{} COLLATE {}", type, collation.name);
}

std::string DeclareType(Session& session, const Column& column, bool hidden) {
  const std::string type = CollatedType(session, AffinityOf(column.type.type), CollationOf(column));
  return hidden ? HideType(session, type) : type;
}

std::string DeclareShownType(Session& session, const Column& column, bool hidden) {
  std::string declared = DeclareType(session, column, hidden);
  return hidden ? declared : declared.replace(0, declared.find(' '), ShownTypeOf(column.type.type));
}

// SQLite keeps a collation's name right after the type. When it cuts HIDDEN out of the type, it
// takes the six characters that are left over at the end for that name. So they must spell it.
std::string HideType(Session& session, const std::string& type) {
  constexpr std::string_view kCollate = " COLLATE ";
  const size_t at = type.find(kCollate);
  if (at == std::string::npos) return fmt::format("HIDDEN {}", type);
  return fmt::format("HIDDEN {0} {1} COLLATE {1}", type.substr(0, at),
                     session.collations().at(type.substr(at + kCollate.size())));
}

}  // namespace datanotes
