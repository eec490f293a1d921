// Network on WinHTTP. Its threads only report that a step has ended. Each next call is made by
// Advance, so none can race with the closing of its handle.

#include <fmt/format.h>

#include <array>
#include <optional>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/mutex.h"
#include "base/wake_flag.h"
#include "platform/env.h"
#include "platform/network.h"
#include "platform/windows/api.h"
#include "platform/windows/errors.h"
#include "platform/windows/text.h"

// After Windows' own.
#include <winhttp.h>

namespace datanotes {
namespace {

using Internet = std::unique_ptr<void, decltype(&WinHttpCloseHandle)>;

std::string FaultOfWinHttp(DWORD error) {
  switch (error) {
    case ERROR_WINHTTP_CANNOT_CONNECT:
    case WSAECONNREFUSED:
      return "Connection refused, or the receiver cannot be reached";
    case ERROR_WINHTTP_NAME_NOT_RESOLVED:
      return "the receiver's name, or its proxy's, is not known";
    case ERROR_WINHTTP_CONNECTION_ERROR:
    case ERROR_WINHTTP_INVALID_SERVER_RESPONSE:
      return kNoAnswer;
    case ERROR_WINHTTP_HEADER_COUNT_EXCEEDED:
    case ERROR_WINHTTP_HEADER_SIZE_OVERFLOW:
      return kEndlessHeaders;
    case ERROR_WINHTTP_SECURE_FAILURE:
    case ERROR_WINHTTP_SECURE_INVALID_CA:
    case ERROR_WINHTTP_SECURE_CERT_CN_INVALID:
    case ERROR_WINHTTP_SECURE_CERT_DATE_INVALID:
      return fmt::format("{}; add a private authority to Windows' trusted root certificates",
                         kUntrustedReceiver);
    case ERROR_WINHTTP_SECURE_CHANNEL_ERROR:  // Wine gives no other.
      return fmt::format("{}, or it speaks no TLS that Windows does", kUntrustedReceiver);
    default:
      return SystemMessage(error, GetModuleHandleW(L"winhttp.dll"));
  }
}

void RequireWinHttp(bool done) {
  if (!done) Fail(Code::kIo, "{}", FaultOfWinHttp(GetLastError()));
}

Internet OwnInternet(HINTERNET handle) {
  RequireWinHttp(handle != nullptr);
  return {handle, WinHttpCloseHandle};
}

// All that WinHTTP may touch until it lets go of a request, which can be long after we have.
struct RequestContext {
  struct Step {
    DWORD ended = 0;   // A WINHTTP_CALLBACK_STATUS.
    DWORD amount = 0;  // The bytes that were read, or the error.
  };

  std::shared_ptr<WakeFlag> woken;
  std::string body;
  std::array<char, size_t{16} << 10> answer{};
  Mutex mutex;
  std::optional<Step> step GUARDED_BY(mutex);  // A request has one under way at a time.
};

// The last call for a request deletes its context.
void CALLBACK HearWinHttp(HINTERNET /*handle*/, DWORD_PTR address, DWORD status, void* detail,
                          DWORD size) {
  auto* context = reinterpret_cast<RequestContext*>(address);  // NOLINT(performance-no-int-to-ptr)
  if (context == nullptr || status == WINHTTP_CALLBACK_STATUS_HANDLE_CREATED) return;
  if (status == WINHTTP_CALLBACK_STATUS_HANDLE_CLOSING) {
    delete context;
    return;
  }
  const bool failed = status == WINHTTP_CALLBACK_STATUS_REQUEST_ERROR;
  const MutexLock lock(context->mutex);
  context->step = {.ended = status,
                   .amount = failed ? static_cast<WINHTTP_ASYNC_RESULT*>(detail)->dwError : size};
  context->woken->Raise();
}

Internet OpenSession(DWORD access) {
  Internet session =
      OwnInternet(WinHttpOpen(Widen(kUserAgent).value().c_str(), access, WINHTTP_NO_PROXY_NAME,
                              WINHTTP_NO_PROXY_BYPASS, WINHTTP_FLAG_ASYNC));
  constexpr DWORD kHeard = WINHTTP_CALLBACK_FLAG_ALL_COMPLETIONS | WINHTTP_CALLBACK_FLAG_HANDLES;
  RequireWinHttp(WinHttpSetStatusCallback(session.get(), HearWinHttp, kHeard, 0) !=
                 WINHTTP_INVALID_STATUS_CALLBACK);  // NOLINT(performance-no-int-to-ptr)
  return session;
}

class WinHttpTransfer final : public Transfer {
 public:
  using Living = std::set<WinHttpTransfer*>;

  WinHttpTransfer(HINTERNET session, Post post, std::shared_ptr<WakeFlag> woken, Living& living)
      : living_(living) {
    Open(session, Widen(post.address).value_or(L""));
    auto context = std::make_unique<RequestContext>();
    context->woken = std::move(woken);
    context->body = std::move(post.body);
    Set(WINHTTP_OPTION_CONTEXT_VALUE, reinterpret_cast<DWORD_PTR>(context.get()));
    context_ = context.release();
    // Authentication would offer the user's Windows login to whoever asks.
    Set(WINHTTP_OPTION_DISABLE_FEATURE, DWORD{WINHTTP_DISABLE_AUTHENTICATION |
                                              WINHTTP_DISABLE_COOKIES | WINHTTP_DISABLE_REDIRECTS});
    const std::wstring headers =
        Widen(fmt::format("{}\r\n", fmt::join(post.headers, "\r\n"))).value();
    std::string& body = context_->body;
    Begin(WinHttpSendRequest(request_.get(), headers.c_str(), headers.size(), body.data(),
                             body.size(), body.size(), reinterpret_cast<DWORD_PTR>(context_)));
    living_.insert(this);
  }
  ~WinHttpTransfer() override { living_.erase(this); }
  WinHttpTransfer(const WinHttpTransfer&) = delete;
  WinHttpTransfer& operator=(const WinHttpTransfer&) = delete;

  Progress progress() const override { return progress_; }

  void Advance() {
    while (!progress_.ended) {
      const auto step = TakeStep();
      if (!step) return;
      if (step->ended == WINHTTP_CALLBACK_STATUS_SENDREQUEST_COMPLETE) {
        Begin(WinHttpReceiveResponse(request_.get(), nullptr));
      } else if (step->ended == WINHTTP_CALLBACK_STATUS_HEADERS_AVAILABLE) {
        TakeStatus();
      } else if (step->ended == WINHTTP_CALLBACK_STATUS_READ_COMPLETE) {
        answer_bytes_ += step->amount;
        progress_.ended = step->amount == 0 || answer_bytes_ > kMostAnswerBytes;
        if (!progress_.ended) ReadMore();
      } else if (step->ended == WINHTTP_CALLBACK_STATUS_REQUEST_ERROR) {
        End(step->amount);
      }
    }
  }

 private:
  void Open(HINTERNET session, const std::wstring& address) {
    URL_COMPONENTS parts{.dwStructSize = sizeof parts, .dwHostNameLength = 1, .dwUrlPathLength = 1};
    RequireWinHttp(WinHttpCrackUrl(address.c_str(), 0, 0, &parts));
    const std::wstring host(parts.lpszHostName, parts.dwHostNameLength);
    connection_ = OwnInternet(WinHttpConnect(session, host.c_str(), parts.nPort, 0));
    const DWORD flags = WINHTTP_FLAG_ESCAPE_DISABLE | WINHTTP_FLAG_ESCAPE_DISABLE_QUERY |
                        (parts.nScheme == INTERNET_SCHEME_HTTPS ? WINHTTP_FLAG_SECURE : 0);
    // The path lies in `address`, so it runs on into the query.
    request_ =
        OwnInternet(WinHttpOpenRequest(connection_.get(), L"POST", parts.lpszUrlPath, nullptr,
                                       WINHTTP_NO_REFERER, WINHTTP_DEFAULT_ACCEPT_TYPES, flags));
    // Without this, WinHTTP gives up on a receiver that only invites a client's certificate.
    if ((flags & WINHTTP_FLAG_SECURE) != 0) {
      WinHttpSetOption(request_.get(), WINHTTP_OPTION_CLIENT_CERT_CONTEXT,
                       WINHTTP_NO_CLIENT_CERT_CONTEXT, 0);
    }
  }

  template <typename Setting>
  void Set(DWORD option, Setting setting) {
    RequireWinHttp(WinHttpSetOption(request_.get(), option, &setting, sizeof setting));
  }

  std::optional<RequestContext::Step> TakeStep() {
    const MutexLock lock(context_->mutex);
    return std::exchange(context_->step, std::nullopt);
  }

  void TakeStatus() {
    DWORD status = 0;
    DWORD size = sizeof status;
    WinHttpQueryHeaders(request_.get(), WINHTTP_QUERY_STATUS_CODE | WINHTTP_QUERY_FLAG_NUMBER,
                        WINHTTP_HEADER_NAME_BY_INDEX, &status, &size, WINHTTP_NO_HEADER_INDEX);
    if (status < kFirstFinalStatus) return End(ERROR_WINHTTP_INVALID_SERVER_RESPONSE);
    progress_.status = static_cast<int>(status);
    ReadMore();
  }

  void ReadMore() {
    Begin(
        WinHttpReadData(request_.get(), context_->answer.data(), context_->answer.size(), nullptr));
  }

  // Takes what a call has just returned.
  void Begin(bool begun) {
    if (!begun) End(GetLastError());
  }

  void End(DWORD error) {
    progress_.ended = true;
    progress_.fault = FaultOfWinHttp(error);
  }

  Living& living_;
  Internet connection_{nullptr, WinHttpCloseHandle};
  Internet request_{nullptr, WinHttpCloseHandle};
  RequestContext* context_ = nullptr;  // It lives for as long as the request is open.
  size_t answer_bytes_ = 0;
  Progress progress_;
};

class WinHttpNetwork final : public Network {
 public:
  std::unique_ptr<Transfer> Start(Post post) override {
    Internet& session = post.direct ? direct_ : proxied_;
    if (!session) {
      session = OpenSession(post.direct ? WINHTTP_ACCESS_TYPE_NO_PROXY
                                        : WINHTTP_ACCESS_TYPE_AUTOMATIC_PROXY);
    }
    return std::make_unique<WinHttpTransfer>(session.get(), std::move(post), woken_, living_);
  }

  void Advance() override {
    for (WinHttpTransfer* transfer : living_) transfer->Advance();
  }

  void Wait(std::chrono::milliseconds longest) noexcept override { woken_->Wait(longest); }
  void Wake() override { woken_->Raise(); }

 private:
  std::shared_ptr<WakeFlag> woken_ = std::make_shared<WakeFlag>();
  Internet direct_{nullptr, WinHttpCloseHandle};
  Internet proxied_{nullptr, WinHttpCloseHandle};
  WinHttpTransfer::Living living_;
};

}  // namespace

void Env::RequireNetwork() {}

std::unique_ptr<Network> Env::OpenNetwork() { return std::make_unique<WinHttpNetwork>(); }

}  // namespace datanotes
