// The simulated disk as the store sees it: the store's own VFS, with its changing calls replaced.

#include <sqlite3.h>

#include <cerrno>
#include <memory>
#include <string>

#include "base/path.h"
#include "journal/sqlite/vfs.h"
#include "tests/unit/disk/simulated_disk.h"

namespace datanotes {
namespace {

struct SimulatedVfs : sqlite3_vfs {
  sqlite3_vfs* real;
  SimulatedDisk* disk;
};

// The methods of one open file, which lead back to all else that is known of it.
struct StoreFile : sqlite3_io_methods {
  const sqlite3_io_methods* real;
  SimulatedDisk* disk;
  std::string path;
  bool is_log;
  bool folder_unsynced;  // SQLite syncs the folder along with the first sync of a log.

  static StoreFile& Of(sqlite3_file* file) {
    return *static_cast<StoreFile*>(const_cast<sqlite3_io_methods*>(file->pMethods));
  }
};

// The result code of a call that the disk fails, or SQLITE_OK.
int InjectedResult(SimulatedDisk& disk, std::string_view verb, const std::string& path,
                   int io_error) {
  const int error = disk.Announce({verb, path});
  if (error == 0) return SQLITE_OK;
  return error == ENOSPC && io_error == SQLITE_IOERR_WRITE ? SQLITE_FULL : io_error;
}

int ReadStoreFile(sqlite3_file* file, void* bytes, int size, sqlite3_int64 offset) {
  const StoreFile& self = StoreFile::Of(file);
  if (const int code = InjectedResult(*self.disk, "read", self.path, SQLITE_IOERR_READ))
    return code;
  return self.real->xRead(file, bytes, size, offset);
}

int WriteStoreFile(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  const StoreFile& self = StoreFile::Of(file);
  if (const int code = InjectedResult(*self.disk, "write", self.path, SQLITE_IOERR_WRITE))
    return code;
  return self.disk->Apply([&](Recording* recording) {
    if (recording != nullptr) {
      recording->Write(self.path, offset, std::string(static_cast<const char*>(bytes), size));
    }
    return self.real->xWrite(file, bytes, size, offset);
  });
}

int TruncateStoreFile(sqlite3_file* file, sqlite3_int64 size) {
  const StoreFile& self = StoreFile::Of(file);
  if (const int code = InjectedResult(*self.disk, "truncate", self.path, SQLITE_IOERR_TRUNCATE))
    return code;
  return self.disk->Apply([&](Recording* recording) {
    if (recording != nullptr) recording->Truncate(self.path, size);
    return self.real->xTruncate(file, size);
  });
}

int SyncStoreFile(sqlite3_file* file, int /*flags*/) {
  StoreFile& self = StoreFile::Of(file);
  if (const int code = InjectedResult(*self.disk, "sync", self.path, SQLITE_IOERR_FSYNC))
    return code;
  self.disk->Apply([&](Recording* recording) {
    if (recording == nullptr) return;
    recording->Sync(self.path, self.is_log ? SyncKind::kStoreLog : SyncKind::kStoreFile);
    if (self.folder_unsynced)
      recording->Sync(std::string(FolderOf(self.path)), SyncKind::kStoreFolder);
  });
  self.folder_unsynced = false;
  return SQLITE_OK;
}

int CloseStoreFile(sqlite3_file* file) {
  const std::unique_ptr<StoreFile> self(&StoreFile::Of(file));
  file->pMethods = self->real;
  return self->real->xClose(file);
}

void Intercept(sqlite3_file* file, SimulatedDisk& disk, const std::string& path, bool is_log) {
  auto self = std::make_unique<StoreFile>(
      StoreFile{*file->pMethods, file->pMethods, &disk, path, is_log, is_log});
  self->xRead = ReadStoreFile;
  self->xWrite = WriteStoreFile;
  self->xTruncate = TruncateStoreFile;
  self->xSync = SyncStoreFile;
  self->xClose = CloseStoreFile;
  file->pMethods = self.release();
}

int OpenStoreFile(sqlite3_vfs* vfs, const char* name, sqlite3_file* file, int flags, int* granted) {
  const auto& self = *static_cast<SimulatedVfs*>(vfs);
  const auto path = self.disk->Locate(name == nullptr ? "" : name);
  if (!path) return self.real->xOpen(self.real, name, file, flags, granted);
  file->pMethods = nullptr;
  if (const int code = InjectedResult(*self.disk, "open", *path, SQLITE_CANTOPEN)) return code;
  return self.disk->Apply([&](Recording* recording) {
    const int code = self.real->xOpen(self.real, name, file, flags, granted);
    if (code != SQLITE_OK) return code;
    if (recording != nullptr && !recording->Exists(*path))
      recording->Create(*path, /*is_folder=*/false);
    Intercept(file, *self.disk, *path, (flags & SQLITE_OPEN_MAIN_DB) == 0);
    return code;
  });
}

int DeleteStoreFile(sqlite3_vfs* vfs, const char* name, int sync_folder) {
  const auto& self = *static_cast<SimulatedVfs*>(vfs);
  const auto path = self.disk->Locate(name);
  if (!path) return self.real->xDelete(self.real, name, sync_folder);
  if (const int code = InjectedResult(*self.disk, "remove", *path, SQLITE_IOERR_DELETE))
    return code;
  return self.disk->Apply([&](Recording* recording) {
    if (recording != nullptr) {
      recording->Remove(*path);
      if (sync_folder != 0) recording->Sync(std::string(FolderOf(*path)), SyncKind::kStoreFolder);
    }
    return self.real->xDelete(self.real, name, sync_folder);
  });
}

}  // namespace

std::shared_ptr<void> SimulateVfs(SimulatedDisk& disk) {
  // Of two with one name, SQLite finds the one that was registered last.
  sqlite3_vfs* real = sqlite3_vfs_find(StoreVfs());
  const auto unregister = [](SimulatedVfs* vfs) {
    const std::unique_ptr<SimulatedVfs> owned(vfs);
    sqlite3_vfs_unregister(vfs);
  };
  const std::shared_ptr<SimulatedVfs> vfs(new SimulatedVfs{*real, real, &disk}, unregister);
  vfs->xOpen = OpenStoreFile;
  vfs->xDelete = DeleteStoreFile;
  sqlite3_vfs_register(vfs.get(), /*makeDflt=*/0);
  return vfs;
}

}  // namespace datanotes
