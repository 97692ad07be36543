// Plain files, written so that a crash leaves either the old one or the new one. Nothing here is
// collective. Failures throw std::system_error, naming the path and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace whorl::io {

using Path = std::filesystem::path;

inline constexpr std::string_view kPartialSuffix = ".partial";

std::string read_file(const Path& path);
void require_readable(const Path& path);

/// The name under which a file is written until it is whole.
Path partial_path(const Path& path);

/// Syncs partial_path(path) to disk and renames it to `path`.
void publish(const Path& path);

void replace_file(const Path& path, std::string_view contents);
void append_to_file(const Path& path, std::string_view contents);
void sync_file(const Path& path);

/// Claims the disk blocks of a sparse file, so that a full disk shows now and not amid its writes.
void reserve_blocks(const Path& path);

void make_directories(const Path& path);

/// Keeps other runs out of a directory for as long as it, or its process, lives. Where the file
/// system has no locks it does nothing.
class DirectoryLock {
 public:
  /// Throws std::runtime_error if another process holds it.
  explicit DirectoryLock(const Path& path);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

 private:
  int descriptor_;
};

}  // namespace whorl::io
