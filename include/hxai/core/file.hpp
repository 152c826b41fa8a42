#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <system_error>
#include <vector>

#include <sys/stat.h>

#include <hxai/core/descriptor.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

/// Throws InputError with the system's reason. The caller names the file.
inline std::ifstream open_input(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw InputError{error ? error.message() : "it is not a regular file"};
  }
  std::ifstream in{path, std::ios::binary};
  if (!in) throw InputError{std::generic_category().message(errno)};
  return in;
}

inline std::string read_file(const std::filesystem::path& path, std::uintmax_t max_bytes) {
  auto in = open_input(path);
  if (std::filesystem::file_size(path) > max_bytes) {
    throw InputError{concat("it is larger than ", max_bytes, " bytes")};
  }
  return {std::istreambuf_iterator<char>{in}, {}};
}

/// If it is new, only its owner can enter it.
inline void make_private_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::vector<std::filesystem::path> made;
  for (auto at = std::filesystem::absolute(folder); !std::filesystem::exists(at, error) && !error;
       at = at.parent_path()) {
    made.push_back(at);
  }
  if (std::filesystem::create_directories(folder, error)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
  }
  if (error) throw StorageError{"cannot create " + quote(folder.string()) + ": " + error.message()};
  std::ranges::for_each(made, sync_name);
}

/// What a file keeps when it is renamed or written to, and no copy of it has. The device is left
/// out, as its number can change at boot.
struct FileIdentity {
  std::int64_t inode = 0;
  std::int64_t born = 0;  ///< In nanoseconds; 0 where the system does not say.

  /// All zero if there is no such file.
  static FileIdentity of(const std::filesystem::path& path) {
#ifdef STATX_BTIME
    struct statx status{};
    if (::statx(AT_FDCWD, path.c_str(), 0, STATX_INO | STATX_BTIME, &status) != 0) return {};
    return {static_cast<std::int64_t>(status.stx_ino),
            (status.stx_mask & STATX_BTIME) != 0
                ? status.stx_btime.tv_sec * 1'000'000'000 + status.stx_btime.tv_nsec
                : 0};
#else
    struct stat status{};
    return {::stat(path.c_str(), &status) == 0 ? static_cast<std::int64_t>(status.st_ino) : 0};
#endif
  }

  bool is(const FileIdentity& other) const {
    return inode == other.inode && (born == other.born || born == 0 || other.born == 0);
  }
};

}  // namespace hxai
