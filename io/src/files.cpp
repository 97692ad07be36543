#include "io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace whorl::io {
namespace {

[[noreturn]] void fail(std::string_view action, const Path& path, int cause) {
  throw std::system_error(cause, std::generic_category(),
                          fmt::format("cannot {} {}", action, path.string()));
}

class Descriptor {
 public:
  Descriptor(Path path, int flags, std::string_view action)
      : path_(std::move(path)),
        action_(action),
        number_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
    check(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int number() const { return number_; }

  void check(ssize_t result) const {
    if (result < 0) fail(action_, path_, errno);
  }

  void write_all(std::string_view contents) const {
    while (!contents.empty()) {
      const ssize_t written = write(number_, contents.data(), contents.size());
      if (written < 0 && errno == EINTR) continue;
      check(written);
      contents.remove_prefix(written);
    }
  }

 private:
  Path path_;
  std::string_view action_;
  int number_;
};

}  // namespace

std::string read_file(const Path& path) {
  const Descriptor file(path, O_RDONLY, "read");
  std::string contents;
  std::array<char, 1 << 16> block{};
  while (const ssize_t size = read(file.number(), block.data(), block.size())) {
    if (size < 0 && errno == EINTR) continue;
    file.check(size);
    contents.append(block.data(), size);
  }
  return contents;
}

void require_readable(const Path& path) { const Descriptor file(path, O_RDONLY, "read"); }

Path partial_path(const Path& path) { return Path(path) += kPartialSuffix; }

void sync_file(const Path& path) {
  const Descriptor file(path, O_RDONLY, "write");
  // Some file systems cannot sync a directory.
  if (fsync(file.number()) < 0 && errno != EINVAL) file.check(-1);
}

void publish(const Path& path) {
  sync_file(partial_path(path));
  if (rename(partial_path(path).c_str(), path.c_str()) < 0) fail("write", path, errno);
  sync_file(path.has_parent_path() ? path.parent_path() : ".");
}

void replace_file(const Path& path, std::string_view contents) try {
  Descriptor(partial_path(path), O_WRONLY | O_CREAT | O_TRUNC, "write").write_all(contents);
  publish(path);
} catch (const std::system_error& error) {
  unlink(partial_path(path).c_str());
  fail("write", path, error.code().value());
}

void append_to_file(const Path& path, std::string_view contents) {
  Descriptor(path, O_WRONLY | O_APPEND, "write").write_all(contents);
}

void reserve_blocks([[maybe_unused]] const Path& path) {
#ifdef __linux__
  const Descriptor file(path, O_WRONLY, "write");
  // Not posix_fallocate, which writes every block where the file system cannot reserve them.
  const int result = fallocate(file.number(), 0, 0, static_cast<off_t>(file_size(path)));
  if (result < 0 && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) file.check(result);
#endif
}

DirectoryLock::DirectoryLock(const Path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw std::runtime_error(path.string() + " is in use by another run");
  }
}

DirectoryLock::~DirectoryLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

void make_directories(const Path& path) {
  std::error_code error;
  create_directories(path, error);
  if (error) fail("create", path, error.value());
}

}  // namespace whorl::io
