#pragma once
// For a dealer or an entity. A box's or an aggregator's key belongs in its ledger.

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include <hxai/core/crypto.hpp>
#include <hxai/core/file.hpp>

namespace hxai {

/// A fresh key, in a new file that only its owner can read. Throws StorageError if the file exists.
inline SigningKey create_key(const std::filesystem::path& path) {
  const SigningKey key;
  const std::string line = key.secret_hex() + '\n';
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  const bool written = file >= 0 && ::write(file, line.data(), line.size()) == std::ssize(line) &&
                       ::fsync(file) == 0;
  const auto reason = std::generic_category().message(errno);
  if (file >= 0) ::close(file);
  if (!written) throw StorageError{"cannot create key " + quote(path.string()) + ": " + reason};
  return key;
}

/// Throws InputError if the file is missing or holds no key.
inline SigningKey open_key(const std::filesystem::path& path) {
  return at_place("key " + quote(path.string()), [&] {
    const std::string text = read_file(path, 1024);
    return SigningKey::from_secret_hex(text.substr(0, text.find_last_not_of(" \r\n") + 1));
  });
}

}  // namespace hxai
