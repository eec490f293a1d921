#include "vault/note/ids.h"

#include <fmt/format.h>
#include <openssl/rand.h>

#include <cstdint>
#include <vector>

#include "vault/error.h"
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

std::string RandomHex(size_t bytes) {
  std::vector<uint8_t> random(bytes);
  if (RAND_bytes(random.data(), static_cast<int>(bytes)) != 1) {
    Fail(Code::kIo, "the system gave no random bytes; check OpenSSL's configuration");
  }
  return fmt::format("{:02x}", fmt::join(random, ""));
}

}  // namespace datanotes
