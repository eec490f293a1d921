// In CI, a test that cannot run fails the run.

#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

namespace datanotes {
namespace {

class CiEnvironment : public testing::Environment {
 public:
  void TearDown() override {
    const char* ci = std::getenv("CI");  // NOLINT(concurrency-mt-unsafe)
    if (ci == nullptr || std::string_view(ci) != "true") return;
    EXPECT_EQ(testing::UnitTest::GetInstance()->skipped_test_count(), 0) << "CI runs every test";
  }
};

[[maybe_unused]] const auto* const kCi = testing::AddGlobalTestEnvironment(new CiEnvironment);

}  // namespace
}  // namespace datanotes
