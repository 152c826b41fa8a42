#pragma once
// For a dealer or an entity. A box's or an aggregator's key belongs in its ledger.

#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include <hxai/core/crypto.hpp>
#include <hxai/core/file.hpp>

namespace hxai {

/// A fresh key, in a new file that only its owner can read. Throws StorageError if the file exists.
inline SigningKey create_key(const std::filesystem::path& path) {
  const SigningKey key;
  const SecretText seed{key.secret_hex()};
  const Descriptor file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
  if (!file || ::write(file.get(), seed.text.data(), seed.text.size()) != std::ssize(seed.text) ||
      ::write(file.get(), "\n", 1) != 1 || ::fsync(file.get()) != 0) {
    fail_to("create key", path);
  }
  sync_name(path);
  return key;
}

/// Throws InputError if the file is missing or holds no key.
inline SigningKey open_key(const std::filesystem::path& path) {
  return at_place("key " + quote(path.string()), [&] {
    // Not through a stream, whose buffer cannot be wiped.
    SecretText seed{std::string(1024, ' ')};
    const Descriptor file{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    if (!file || ::read(file.get(), seed.text.data(), seed.text.size()) < 0) {
      throw InputError{std::generic_category().message(errno)};
    }
    const std::string_view text = seed.text;
    return SigningKey::from_secret_hex(text.substr(0, text.find_last_not_of(" \r\n") + 1));
  });
}

}  // namespace hxai
