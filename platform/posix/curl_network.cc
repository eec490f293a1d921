// Network on libcurl. Before its release 7.87, abandoning a transfer waits for its name lookup.

#include <curl/curl.h>
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <new>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "platform/env.h"
#include "platform/exit_handlers.h"
#include "platform/network.h"
#include "platform/posix/dialect.h"
#include "platform/posix/doorbell.h"

namespace datanotes {
namespace {

// libcurl brings some thirty libraries with it, which take longer to load than a small vault takes
// to open. So it is loaded when a webhook first needs it, for good, and each call goes through
// LIBCURL. Use nothing that 7.61 lacks.
void* FindBesideLibcurl(const char* name) {
  static void* const library = dlopen(kCurlLibrary, RTLD_NOW | RTLD_LOCAL);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

void* FindInLibcurl(const char* name) {
  if (void* function = FindBesideLibcurl(name)) return function;
  Fail(Code::kInvalid, "webhooks need {}, 7.61 or later; install it and start again", kCurlLibrary);
}

#define LIBCURL(name) reinterpret_cast<decltype(&(name))>(FindInLibcurl(#name))

void RequireCurl(CURLcode code) {
  if (code != CURLE_OK) Fail(Code::kIo, "libcurl failed: {}", LIBCURL(curl_easy_strerror)(code));
}

void RequireCurl(CURLMcode code) {
  if (code != CURLM_OK) Fail(Code::kIo, "libcurl failed: {}", LIBCURL(curl_multi_strerror)(code));
}

// Never undone, since the host may use libcurl too.
CURLcode StartLibcurl() {
  // If it brings OpenSSL, that would free itself at exit under the thread that still delivers.
  constexpr uint64_t kOpenSslInitNoAtexit = 0x80000;
  if (void* start = FindBesideLibcurl("OPENSSL_init_crypto")) {
    reinterpret_cast<int (*)(uint64_t, const void*)>(start)(kOpenSslInitNoAtexit, nullptr);
  }
  const CURLcode started = LIBCURL(curl_global_init)(CURL_GLOBAL_DEFAULT);
  // Exit handlers run in reverse, and another TLS library may have registered one since ours.
  std::atexit(RunExitHandlers);
  return started;
}

// The host's child processes must not keep a connection open.
curl_socket_t OpenPrivateSocket(void* /*data*/, curlsocktype /*purpose*/, curl_sockaddr* address) {
  return NewSocket(address->family, address->socktype, address->protocol).Release();
}

// It is in the multi handle for as long as it lives.
class CurlTransfer final : public Transfer {
 public:
  CurlTransfer(CURLM* multi, Post post) : multi_(multi), post_(std::move(post)) {
    if (!easy_) throw std::bad_alloc();
    SetRequest();
    SetLimits();
    SetTrust();
    RequireCurl(LIBCURL(curl_multi_add_handle)(multi_, easy_.get()));
  }
  ~CurlTransfer() override { LIBCURL(curl_multi_remove_handle)(multi_, easy_.get()); }
  CurlTransfer(const CurlTransfer&) = delete;
  CurlTransfer& operator=(const CurlTransfer&) = delete;

  static void End(CURL* easy, CURLcode result) {
    void* transfer = nullptr;
    LIBCURL(curl_easy_getinfo)(easy, CURLINFO_PRIVATE, &transfer);
    static_cast<CurlTransfer*>(transfer)->result_ = result;
  }

  Progress progress() const override {
    return {.status = status_,
            .ended = result_.has_value(),
            .fault = result_ && status_ == 0 ? FaultOf(*result_) : ""};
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
    Set(CURLOPT_URL, post_.address.c_str());
    Set(CURLOPT_USERAGENT, kUserAgent);
    Set(CURLOPT_HTTPHEADER, headers_.get());
    Set(CURLOPT_POSTFIELDS, post_.body.data());
    Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(post_.body.size()));
    if (post_.direct) Set(CURLOPT_PROXY, "");
  }

  void SetLimits() {
    Set(CURLOPT_NOSIGNAL, 1L);
    // Or ending a transfer waits for its name lookup. Before 7.87 it is refused, and we do without.
    constexpr auto kQuickExit = static_cast<CURLoption>(322);
    LIBCURL(curl_easy_setopt)(easy_.get(), kQuickExit, 1L);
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
    size_t& taken = static_cast<CurlTransfer*>(data)->answer_bytes_;
    taken += count;
    return taken > kMostAnswerBytes ? count + 1 : count;  // Any other count ends the transfer.
  }

  static size_t TakeHeader(char* bytes, size_t one, size_t count, void* data) noexcept {
    auto& transfer = *static_cast<CurlTransfer*>(data);
    const std::string_view line(bytes, count);
    if (line == "\r\n" || line == "\n") {
      const auto status = static_cast<int>(transfer.Info(CURLINFO_RESPONSE_CODE));
      if (status >= kFirstFinalStatus) transfer.status_ = status;
    }
    return TakeBytes(bytes, one, count, data);
  }

  // libcurl's own detailed messages may quote a proxy's URL, with its password.
  std::string FaultOf(CURLcode result) const {
    if (result == CURLE_GOT_NOTHING) return kNoAnswer;
    if (result == CURLE_OK || result == CURLE_WRITE_ERROR) return kEndlessHeaders;
    constexpr auto kOtherHost = static_cast<CURLcode>(51);  // Told apart only before 7.62.
    if (result == CURLE_SSL_CACERT || result == kOtherHost) {
      return fmt::format("{}; name a private authority's certificate in SSL_CERT_FILE",
                         kUntrustedReceiver);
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
  int status_ = 0;
  std::optional<CURLcode> result_;
};

class CurlNetwork final : public Network {
 public:
  CurlNetwork() {
    if (wake_.socket() < 0 || !multi_)
      Fail(Code::kIo, "libcurl cannot start; too many files may be open");
    // Recent releases look up names on threads of the multi handle, and would wait for them at its
    // end. Others refuse this.
    constexpr auto kQuickExit = static_cast<CURLMoption>(21);
    LIBCURL(curl_multi_setopt)(multi_.get(), kQuickExit, 1L);
  }

  std::unique_ptr<Transfer> Start(Post post) override {
    return std::make_unique<CurlTransfer>(multi_.get(), std::move(post));
  }

  void Advance() override {
    int remaining = 0;
    RequireCurl(LIBCURL(curl_multi_perform)(multi_.get(), &remaining));
    while (const CURLMsg* message = LIBCURL(curl_multi_info_read)(multi_.get(), &remaining)) {
      if (message->msg == CURLMSG_DONE)
        CurlTransfer::End(message->easy_handle, message->data.result);
    }
  }

  void Wait(std::chrono::milliseconds longest) noexcept override {
    curl_waitfd wake{.fd = wake_.socket(), .events = CURL_WAIT_POLLIN};
    // A failure here shows in the next Advance.
    LIBCURL(curl_multi_wait)(multi_.get(), &wake, 1, static_cast<int>(longest.count()), nullptr);
    wake_.Answer();
  }

  void Wake() override { wake_.Ring(); }

 private:
  Doorbell wake_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{LIBCURL(curl_multi_init)(),
                                                               LIBCURL(curl_multi_cleanup)};
};

}  // namespace

void Env::RequireNetwork() { FindInLibcurl("curl_multi_wait"); }

std::unique_ptr<Network> Env::OpenNetwork() {
  static const CURLcode started = StartLibcurl();
  RequireCurl(started);
  return std::make_unique<CurlNetwork>();
}

}  // namespace datanotes
