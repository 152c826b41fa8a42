#pragma once

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

/// For the system call that has just failed.
[[noreturn]] inline void fail_to(std::string_view verb, const std::filesystem::path& path) {
  const auto reason = std::generic_category().message(errno);
  throw StorageError{concat("cannot ", verb, ' ', quote(path.string()), ": ", reason)};
}

/// An open file that is closed with the object. Negative, it is none.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }

  void close() {
    if (number_ >= 0) ::close(std::exchange(number_, -1));
  }

 private:
  int number_;
};

inline Descriptor open_folder(const std::filesystem::path& folder) {
  Descriptor opened{::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!opened) fail_to("open", folder);
  return opened;
}

/// Syncing a new file does not sync its name, so a power cut could still take it away.
inline void sync_name(const std::filesystem::path& path) {
  const auto folder = std::filesystem::absolute(path).parent_path();
  if (::fsync(open_folder(folder).get()) != 0) fail_to("sync", folder);
}

/// Waits until no other thread or process holds the folder, and holds it while the result lives.
inline Descriptor lock_folder(const std::filesystem::path& folder) {
  Descriptor opened = open_folder(folder);
  while (::flock(opened.get(), LOCK_EX) != 0) {
    if (errno != EINTR) fail_to("lock", folder);
  }
  return opened;
}

}  // namespace hxai
