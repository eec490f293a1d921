#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"
#include "journal/sqlite/api.h"

// A guest is a connection that serves other people. This is what a process knows of its guests.
namespace datanotes {

class Session;

// The only failure whose words reach a guest, so they must tell nothing of the vault.
class GuestError : public Error {
 public:
  using Error::Error;
};

[[noreturn]] void RefuseGuest(std::string_view what);

// Call it in a catch block. Throws what a guest is told of that failure, and logs the rest.
[[noreturn]] void RethrowForGuest(Session& session);

// For whom the extension is being loaded.
enum class Loader : uint8_t {
  kOwner,
  kServer,  // For a guest.
  kPlugin,  // For a guest of our Datasette plugin, which every Datasette beside it loads unasked.
};

// Call it while loading. After one guest, every connection of the process is one, unless the user
// has said that servers are `trusted`.
Loader IdentifyLoader(sqlite3* connection, bool trusted);

// A guest without a file reads every table. Beside a guest of a file it would thus be a way round
// what that file leaves out, which may be everything, so from the first one on it gets none.
bool ServesFile();
// Says that a guest has a file, and takes the tables from those that have none.
void ServeFile();

// While it lives, ServeFile knows of a guest without a file.
class FilelessGuest {
 public:
  explicit FilelessGuest(Session& session);
  ~FilelessGuest();
  FilelessGuest(const FilelessGuest&) = delete;
  FilelessGuest& operator=(const FilelessGuest&) = delete;

 private:
  Session& session_;
};

}  // namespace datanotes
