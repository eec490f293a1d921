#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "journal/feed/url.h"
#include "platform/env.h"

namespace datanotes {

// Throws if libcurl is missing.
void RequireLibcurl();

struct Post {
  Url url;
  std::vector<std::string> headers;
  std::string body;
};

// Runs any number of POSTs side by side, each under a name. TLS is verified, no redirect is
// followed, and an answer must come within 10 s. Only Wait blocks, and from libcurl 7.87 on no name
// lookup does. But for Wake, use it on one thread, which must block SIGPIPE.
class HttpClient {
 public:
  struct Outcome {
    std::string name;
    std::string error;  // Empty after a 2xx. It quotes neither the URL nor the answer.
  };

  HttpClient();
  ~HttpClient();
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;

  void Start(const std::string& name, Post post);
  void Cancel(const std::string& name);

  // Does what can be done at once, and gives the POSTs that have ended.
  std::vector<Outcome> Advance();
  // Returns when there is something to do, or Wake is called, or after `longest`.
  void Wait(std::chrono::milliseconds longest) noexcept;
  void Wake();

 private:
  class Transfer;
  std::unique_ptr<Doorbell> wake_ = env().OpenDoorbell();
  std::unique_ptr<void, void (*)(void*)> multi_;
  std::map<std::string, std::unique_ptr<Transfer>> transfers_;
};

}  // namespace datanotes
