#include "vtab/host/collations.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "journal/snapshot/row_order.h"
#include "vault/note/dates.h"
#include "vtab/host/session.h"

namespace datanotes {
namespace {

// A year or a month, as in `at >= '2026-10'`, is its first instant.
int64_t RankDatetime(std::string_view text, const std::string& zone) {
  if (const auto instant = ParseInstant(text, zone)) return *instant;
  for (const char* rest : {"-01", "-01-01"}) {
    if (const auto instant = ParseInstant(std::string(text) + rest, zone)) return *instant;
  }
  return text < "1" ? kBeforeAll : kAfterAll;
}

int Collate(void* rank, int a_size, const void* a_bytes, int b_size, const void* b_bytes) noexcept {
  const std::string_view a(static_cast<const char*>(a_bytes), static_cast<size_t>(a_size));
  const std::string_view b(static_cast<const char*>(b_bytes), static_cast<size_t>(b_size));
  try {
    const std::weak_ordering order = RankOrder(*static_cast<Rank*>(rank), a, b);
    if (std::is_eq(order)) return 0;
    return std::is_lt(order) ? -1 : 1;
  } catch (const std::exception&) {  // A collation cannot fail.
    return a.compare(b);
  }
}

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

// Registers it under its name and under a short one, which it gives.
const std::string& RegisterCollation(Session& session, const Collation& collation) {
  const auto [known, is_new] = session.collations().try_emplace(collation.name);
  if (!is_new) return known->second;
  DisableFaultyBloomFilters(session.connection());
  known->second = fmt::format("dn{:04x}", session.collations().size());
  for (const char* name : {collation.name.c_str(), known->second.c_str()}) {
    auto rank = std::make_unique<Rank>(collation.rank);
    if (sqlite3_create_collation_v2(session.connection(), name, SQLITE_UTF8, rank.get(), Collate,
                                    [](void* owned) { delete static_cast<Rank*>(owned); }) ==
        SQLITE_OK) {
      static_cast<void>(rank.release());
    }
  }
  return known->second;
}

}  // namespace

Collation CollationOf(const Column& column) {
  if (column.type.type == Type::kDatetime) {
    const std::string& zone = column.type.zone;
    return {
        zone.empty() ? "datanotes_instant" : fmt::format("datanotes_instant_{:x}", Digest(zone)),
        [zone](std::string_view text) { return RankDatetime(text, zone); }};
  }
  if (column.type.type != Type::kEnum || !column.ordered) return {};
  const std::vector<std::string>& values = column.type.values;
  return {fmt::format("datanotes_enum_{:x}", Digest(Dump(values))),
          [values](std::string_view text) {
            const auto found = std::find(values.begin(), values.end(), text);
            if (found != values.end()) return static_cast<int64_t>(found - values.begin());
            return text.empty() ? kBeforeAll : kAfterAll;
          }};
}

std::string DeclareType(Session& session, const Column& column, bool hidden) {
  const char* affinity = AffinityOf(column.type.type);
  const Collation collation = CollationOf(column);
  if (!collation.name.empty()) RegisterCollation(session, collation);
  const std::string type =
      collation.name.empty() ? affinity : fmt::format("{} COLLATE {}", affinity, collation.name);
  return hidden ? HideType(session, type) : type;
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
