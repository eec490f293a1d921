#include "journal/feed/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <new>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "platform/env.h"

namespace datanotes {
namespace {

constexpr long kTimeoutSeconds = 10;
// Only an answer's status counts. We read the rest so as to use the connection again, unless it is
// longer or slower than this.
constexpr size_t kMostAnswerBytes = size_t{256} << 10;
constexpr std::chrono::milliseconds kAnswerGrace(100);

constexpr long kFirstSuccess = 200;
constexpr long kFirstRedirect = 300;
constexpr long kFirstRefusal = 400;

// libcurl brings some thirty libraries with it, which take longer to load than a small vault takes
// to open. So it is loaded when a webhook first needs it, and each call goes through LIBCURL. Use
// nothing that 7.61 lacks.
void* FindInLibcurl(const char* name) {
  static void* const library = env().OpenLibrary("libcurl.so.4");
  void* function = library != nullptr ? env().FindSymbol(library, name) : nullptr;
  if (function == nullptr) {
    Fail(Code::kInvalid, "webhooks need libcurl.so.4, 7.61 or later; install it and start again");
  }
  return function;
}

#define LIBCURL(name) reinterpret_cast<decltype(&(name))>(FindInLibcurl(#name))

void RequireCurl(CURLcode code) {
  if (code != CURLE_OK) Fail(Code::kIo, "libcurl failed: {}", LIBCURL(curl_easy_strerror)(code));
}

void RequireCurl(CURLMcode code) {
  if (code != CURLM_OK) Fail(Code::kIo, "libcurl failed: {}", LIBCURL(curl_multi_strerror)(code));
}

CURLM* NewMultiHandle() {
  // Never undone, since the host may use libcurl too.
  static const CURLcode started = LIBCURL(curl_global_init)(CURL_GLOBAL_DEFAULT);
  RequireCurl(started);
  return LIBCURL(curl_multi_init)();
}

void CloseMultiHandle(void* multi) {
  const auto cleanup = LIBCURL(curl_multi_cleanup);
  cleanup(multi);
}

// The host's child processes must not keep a connection open.
curl_socket_t OpenPrivateSocket(void* /*data*/, curlsocktype /*purpose*/, curl_sockaddr* address) {
  return static_cast<curl_socket_t>(
      env().OpenSocket(address->family, address->socktype, address->protocol));
}

}  // namespace

void RequireLibcurl() { FindInLibcurl("curl_multi_wait"); }

// One POST, which is in the multi handle for as long as it lives.
class HttpClient::Transfer {
 public:
  Transfer(CURLM* multi, Post post) : multi_(multi), post_(std::move(post)) {
    if (!easy_) throw std::bad_alloc();
    SetRequest();
    SetLimits();
    SetTrust();
    RequireCurl(LIBCURL(curl_multi_add_handle)(multi_, easy_.get()));
  }
  ~Transfer() { LIBCURL(curl_multi_remove_handle)(multi_, easy_.get()); }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  static void End(CURL* easy, CURLcode result) {
    void* transfer = nullptr;
    LIBCURL(curl_easy_getinfo)(easy, CURLINFO_PRIVATE, &transfer);
    static_cast<Transfer*>(transfer)->result_ = result;
  }

  bool answered() const { return answered_at_.has_value(); }
  bool ended() const {
    return result_ ||
           (answered_at_ && std::chrono::steady_clock::now() - *answered_at_ >= kAnswerGrace);
  }

  std::string error() const {
    if (!answered()) return TransportError();
    const long status = Info(CURLINFO_RESPONSE_CODE);
    if (status < kFirstRedirect) return "";
    return fmt::format(
        "HTTP {}{}", status,
        status < kFirstRefusal ? ": redirects are not followed; use the final URL" : "");
  }

 private:
  template <typename Setting>
  void Set(CURLoption option, Setting setting) {
    RequireCurl(LIBCURL(curl_easy_setopt)(easy_.get(), option, setting));
  }

  long Info(CURLINFO info) const {
    long value = 0;
    LIBCURL(curl_easy_getinfo)(easy_.get(), info, &value);
    return value;
  }

  void SetRequest() {
    post_.headers.emplace_back("Expect:");  // Or a long body waits a second for permission.
    for (const std::string& header : post_.headers) {
      curl_slist* list = LIBCURL(curl_slist_append)(headers_.get(), header.c_str());
      if (list == nullptr) throw std::bad_alloc();
      if (!headers_) headers_.reset(list);
    }
    Set(CURLOPT_PRIVATE, this);
    Set(CURLOPT_URL, post_.url.normal.c_str());
    Set(CURLOPT_USERAGENT, "datanotes-sqlite");
    Set(CURLOPT_HTTPHEADER, headers_.get());
    Set(CURLOPT_POSTFIELDS, post_.body.data());
    Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(post_.body.size()));
    if (post_.url.loopback) Set(CURLOPT_PROXY, "");  // A proxy would reach its own machine.
  }

  void SetLimits() {
    Set(CURLOPT_TIMEOUT, kTimeoutSeconds);
    Set(CURLOPT_NOSIGNAL, 1L);
#if LIBCURL_VERSION_NUM >= 0x075700
    // Or ending a transfer waits for its name lookup. Before 7.87 it is refused, and we do without.
    LIBCURL(curl_easy_setopt)(easy_.get(), CURLOPT_QUICK_EXIT, 1L);
#endif
    Set(CURLOPT_OPENSOCKETFUNCTION, &OpenPrivateSocket);
    Set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    Set(CURLOPT_HEADERFUNCTION, &TakeHeader);
    Set(CURLOPT_HEADERDATA, this);
    Set(CURLOPT_WRITEFUNCTION, &TakeBytes);
    Set(CURLOPT_WRITEDATA, this);
  }

  // The curl command reads these variables; the library does not.
  void SetTrust() {
    const auto set_from = [this](const char* variable, CURLoption option) {
      const std::string path = env().Variable(variable);
      if (!path.empty()) Set(option, path.c_str());
    };
    set_from("SSL_CERT_DIR", CURLOPT_CAPATH);
    set_from("SSL_CERT_FILE", CURLOPT_CAINFO);
    set_from("CURL_CA_BUNDLE", CURLOPT_CAINFO);
  }

  static size_t TakeBytes(char* /*bytes*/, size_t /*one*/, size_t count, void* data) noexcept {
    size_t& taken = static_cast<Transfer*>(data)->answer_bytes_;
    taken += count;
    return taken > kMostAnswerBytes ? count + 1 : count;  // Any other count ends the transfer.
  }

  static size_t TakeHeader(char* bytes, size_t one, size_t count, void* data) noexcept {
    auto& transfer = *static_cast<Transfer*>(data);
    const std::string_view line(bytes, count);
    if ((line == "\r\n" || line == "\n") &&
        transfer.Info(CURLINFO_RESPONSE_CODE) >= kFirstSuccess) {
      transfer.answered_at_ = std::chrono::steady_clock::now();
    }
    return TakeBytes(bytes, one, count, data);
  }

  // libcurl's own detailed messages may quote a proxy's URL, with its password.
  std::string TransportError() const {
    const CURLcode result = result_.value_or(CURLE_OK);
    if (result == CURLE_OPERATION_TIMEDOUT) {
      return fmt::format("timeout: no answer within {} s", kTimeoutSeconds);
    }
    if (result == CURLE_OK || result == CURLE_WRITE_ERROR)
      return "the answer's headers did not end";
    constexpr auto kOtherHost = static_cast<CURLcode>(51);  // Told apart only before 7.62.
    if (result == CURLE_SSL_CACERT || result == kOtherHost) {
      return "the receiver's TLS certificate is not trusted, or is for another host; name a "
             "private authority's certificate in SSL_CERT_FILE";
    }
    const auto cause = static_cast<int>(Info(CURLINFO_OS_ERRNO));
    return LIBCURL(curl_easy_strerror)(result) +
           (cause == 0 ? "" : ": " + std::generic_category().message(cause));
  }

  CURLM* multi_;
  Post post_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{
      nullptr, LIBCURL(curl_slist_free_all)};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{LIBCURL(curl_easy_init)(),
                                                            LIBCURL(curl_easy_cleanup)};
  size_t answer_bytes_ = 0;
  std::optional<std::chrono::steady_clock::time_point> answered_at_;  // When its headers ended.
  std::optional<CURLcode> result_;
};

HttpClient::HttpClient() : multi_(NewMultiHandle(), CloseMultiHandle) {
  if (!wake_ || !multi_) Fail(Code::kIo, "libcurl cannot start; too many files may be open");
}

HttpClient::~HttpClient() = default;

void HttpClient::Start(const std::string& name, Post post) {
  transfers_[name] = std::make_unique<Transfer>(multi_.get(), std::move(post));
}

void HttpClient::Cancel(const std::string& name) { transfers_.erase(name); }

std::vector<HttpClient::Outcome> HttpClient::Advance() {
  int remaining = 0;
  RequireCurl(LIBCURL(curl_multi_perform)(multi_.get(), &remaining));
  while (const CURLMsg* message = LIBCURL(curl_multi_info_read)(multi_.get(), &remaining)) {
    if (message->msg == CURLMSG_DONE) Transfer::End(message->easy_handle, message->data.result);
  }
  std::vector<Outcome> outcomes;
  for (const auto& [name, transfer] : transfers_) {
    if (transfer->ended()) outcomes.push_back({.name = name, .error = transfer->error()});
  }
  for (const Outcome& outcome : outcomes) Cancel(outcome.name);
  return outcomes;
}

void HttpClient::Wait(std::chrono::milliseconds longest) noexcept {
  for (const auto& [name, transfer] : transfers_) {
    if (transfer->answered()) longest = std::min(longest, kAnswerGrace);
  }
  curl_waitfd wake{.fd = static_cast<curl_socket_t>(wake_->socket()), .events = CURL_WAIT_POLLIN};
  // A failure here shows in the next Advance.
  LIBCURL(curl_multi_wait)(multi_.get(), &wake, 1, static_cast<int>(longest.count()), nullptr);
  wake_->Answer();
}

void HttpClient::Wake() { wake_->Ring(); }

}  // namespace datanotes
