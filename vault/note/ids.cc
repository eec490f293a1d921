#include "vault/note/ids.h"

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <vector>

#include "base/text.h"
#include "platform/env.h"
#include "vault/note/dates.h"

namespace datanotes {

std::string NewUuid() {
  const std::string time = fmt::format("{:012x}", Now());
  const std::string random = RandomHex(10);
  const std::string_view digits = random;
  // The variant's two fixed bits leave two random ones in its digit.
  const char variant =
      std::string_view("89ab")[std::string_view("0123456789abcdef").find(digits[3]) % 4];
  return fmt::format("{}-{}-7{}-{}{}-{}", time.substr(0, 8), time.substr(8), digits.substr(0, 3),
                     variant, digits.substr(4, 3), digits.substr(8));
}

// The origin's 64 bits stand at the two ends, around a digest of them.
std::string DerivedUuid(uint64_t origin) {
  const uint64_t check = Digest("datanotes id", origin);
  return fmt::format("{:08x}-{:04x}-8{:03x}-{:04x}-{:08x}{:04x}", origin >> 32U,
                     origin >> 16U & 0xFFFFU, check >> 52U, 0x8000U | (check >> 32U & 0x3FFFU),
                     check & 0xFFFF'FFFFU, origin & 0xFFFFU);
}

uint64_t OriginOfUuid(std::string_view uuid) {
  if (uuid.size() != 36 || uuid[14] != '8') return 0;
  const std::string digits =
      fmt::format("{}{}{}", uuid.substr(0, 8), uuid.substr(9, 4), uuid.substr(32));
  uint64_t origin = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), origin, 16);
  return DerivedUuid(origin) == uuid ? origin : 0;
}

std::string RandomHex(size_t bytes) {
  std::vector<uint8_t> random(bytes);
  env().FillRandom(random);
  return fmt::format("{:02x}", fmt::join(random, ""));
}

}  // namespace datanotes
