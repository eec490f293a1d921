#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/progress.h"
#include "journal/sqlite/api.h"

// A guest is a connection that serves other people. This is what a process knows of its guests.
namespace datanotes {

struct Table;

// The only failure whose words reach a guest, so they must tell nothing of the vault.
class GuestError : public Error {
 public:
  using Error::Error;
};

[[noreturn]] void RefuseGuest(std::string_view what);

// Call it in a catch block. Throws what a guest is told of that failure, and logs the rest.
[[noreturn]] void RethrowForGuest(Caller& caller);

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
void ServeFile();

// What a guest sees of a past row's front matter, which is a JSON object: the columns of `table`.
std::string DeclaredProperties(const Table& table, std::string_view properties);

}  // namespace datanotes
