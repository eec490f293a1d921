#include "journal/feed/url.h"

#include <memory>
#include <new>
#include <string_view>

#include "journal/feed/libcurl.h"
#include "vault/error.h"
#include "vault/text.h"

namespace datanotes {
namespace {

// Empty if the URL has no such part.
std::string UrlPart(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  LIBCURL(curl_url_get)(url, part, &text, 0);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, LIBCURL(curl_free));
  return text == nullptr ? "" : text;
}

bool IsLoopbackHost(std::string_view host) {
  const bool numeric = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return host == "localhost" || host == "[::1]" || (numeric && host.starts_with("127."));
}

// A password with a bare '/', '?' or '#' ends the host early, as in http://ada:12/34@example.org,
// and would then be shown and sent as part of the path.
bool MayHideAPassword(std::string_view address, std::string_view host) {
  const size_t end = address.find_first_of("/?#");
  if (address.find('@', end) == std::string_view::npos) return false;
  const std::string_view authority = address.substr(0, end);
  if (authority.find(':') == std::string_view::npos) return false;
  const bool plain_host =
      IsLoopbackHost(host) || host.find_first_of(".[") != std::string_view::npos;
  return !plain_host || authority.find('@') != std::string_view::npos;
}

}  // namespace

Url ParseUrl(const std::string& text) {
  const std::string folded = Fold(text);
  if (!folded.starts_with("http://") && !folded.starts_with("https://")) {
    Fail(Code::kInvalid, "the URL must start with http:// or https://");
  }
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(LIBCURL(curl_url)(),
                                                                LIBCURL(curl_url_cleanup));
  if (!url) throw std::bad_alloc();
  const std::string_view address = std::string_view(text).substr(text.find("//") + 2);
  CURLUcode fault = LIBCURL(curl_url_set)(url.get(), CURLUPART_URL, text.c_str(), 0);
  if (address.starts_with('/')) fault = CURLUE_NO_HOST;
  if (text.find('\0') != std::string::npos) fault = CURLUE_MALFORMED_INPUT;
  if (fault != CURLUE_OK) {
    Fail(Code::kInvalid,
         "the URL is malformed ({}); write it as https://host/path, and percent-encode spaces and "
         "any punctuation in a password",
         LIBCURL(curl_url_strerror)(fault));
  }
  const std::string host = Fold(UrlPart(url.get(), CURLUPART_HOST));
  if (MayHideAPassword(address, host)) {
    Fail(Code::kInvalid,
         "the URL has an '@' after its host; write that as %40, or percent-encode the password");
  }

  Url parsed{
      .normal = UrlPart(url.get(), CURLUPART_URL), .shown = text, .loopback = IsLoopbackHost(host)};
  if (!UrlPart(url.get(), CURLUPART_PASSWORD).empty()) {
    if (LIBCURL(curl_url_set)(url.get(), CURLUPART_PASSWORD, "***", 0) != CURLUE_OK)
      throw std::bad_alloc();
    parsed.shown = UrlPart(url.get(), CURLUPART_URL);
  }
  return parsed;
}

}  // namespace datanotes
