// Which of a vault's file systems can be trusted to tell of changes.

#include "platform/linux/mounts.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

namespace datanotes {
namespace {

using testing::ElementsAre;
using testing::Pair;

constexpr std::string_view kRootLine = "1 0 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n";

// Each one's path, and whether it is local.
std::vector<std::pair<std::string, bool>> LocalParts(const std::string& more, std::string_view id) {
  std::vector<std::pair<std::string, bool>> parts;
  for (const Mount& mount : MountsOfVault(std::string(kRootLine) + more, "/my notes", id)) {
    parts.emplace_back(mount.path, mount.local);
  }
  return parts;
}

TEST(MountsTest, OnlyKindsThatAreKnownToBeLocalAreTrusted) {
  for (const char* type : {"9p", "virtiofs", "fakeowner", "fuse.grpcfuse", "prl_fs", "nfs4"}) {
    const std::string line = fmt::format("2 1 0:9 /a /my\\040notes rw - {} ext4 rw\n", type);
    EXPECT_THAT(LocalParts(line, "2"), ElementsAre(Pair("", false))) << type;
  }
  EXPECT_THAT(LocalParts("", "1"), ElementsAre(Pair("", true)));
  EXPECT_THAT(LocalParts("", "not listed"), ElementsAre(Pair("", false)));
}

TEST(MountsTest, EachVisiblePartOfTheVaultIsJudgedApart) {
  EXPECT_THAT(LocalParts("2 1 0:2 / /my\\040notes/a\\134b rw - 9p x rw\n"
                         "3 1 0:3 / /my\\040notes/c/d rw master:2 shared:3 - tmpfs x rw\n"
                         "4 1 0:4 / /my\\040notes/.git rw - 9p x rw\n"
                         "5 1 0:5 / /my\\040notes2 rw - 9p x rw\n",
                         "1"),
              ElementsAre(Pair("", true), Pair("a\\b", false), Pair("c/d", true)));
}

TEST(MountsTest, KindsThatIgnoreCaseAreMarked) {
  const auto ignores_case = [](std::string_view tail) {
    return MountsOfVault(fmt::format("1 0 8:1 / / rw - {}\n", tail), "/v", "1")[0].ignores_case;
  };
  EXPECT_TRUE(ignores_case("exfat /dev/sdb1 rw"));
  EXPECT_TRUE(ignores_case("zfs tank rw,caseinsensitive"));
  EXPECT_FALSE(ignores_case("zfs tank rw,casesensitive"));
}

}  // namespace
}  // namespace datanotes
