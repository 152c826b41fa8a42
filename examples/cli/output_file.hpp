#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>
#include <utility>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace cli {

/// A file that is known to be writable before any work is done or paid for. Until `write`, what it
/// held stays.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path) : path_{std::move(path)} {
    std::error_code ignored;
    const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path_, ignored));
    check(std::ofstream{path_, std::ios::app});
    if (!existed) std::filesystem::remove(path_);
  }

  void write(std::string_view text, bool for_owner_only = false,
             std::ios::openmode mode = std::ios::trunc) const {
    using std::filesystem::perms;
    std::ofstream out{path_, mode};
    if (for_owner_only && std::filesystem::is_regular_file(path_)) {
      std::filesystem::permissions(path_, perms::owner_read | perms::owner_write);
    }
    check(out << text << std::flush);
  }

 private:
  void check(const std::ostream& out) const {
    if (out) return;
    const auto reason = std::generic_category().message(errno);
    throw hxai::InputError{"cannot write " + hxai::quote(path_.string()) + ": " + reason};
  }

  std::filesystem::path path_;
};

}  // namespace cli
