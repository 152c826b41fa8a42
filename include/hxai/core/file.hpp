#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <system_error>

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
  if (std::filesystem::create_directories(folder, error)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
  }
  if (error) throw StorageError{"cannot create " + quote(folder.string()) + ": " + error.message()};
}

}  // namespace hxai
