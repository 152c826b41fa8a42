#pragma once

// Where zones keep their state by default.

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <hxai/core/crypto.hpp>
#include <hxai/core/text.hpp>

namespace hxai::pilot {

/// A file name that no other name shares, even where letter case is ignored, and that cannot lead
/// out of its folder. Plain names stay as they are.
inline std::string file_name_for(std::string_view name) {
  std::string plain = lowercase(name.substr(0, 64));
  for (char& c : plain) {
    const bool safe = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '_';
    if (!safe) c = '_';
  }
  return plain == name ? plain : plain + '~' + digest_of("hxai.file.1", name).hex().substr(0, 16);
}

/// $XDG_STATE_HOME/hxai, or else ~/.local/state/hxai.
inline std::optional<std::filesystem::path> default_state_root() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_STATE_HOME", "hxai"}, std::pair{"HOME", ".local/state/hxai"}}) {
    const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets it
    // A relative path would give each working folder budgets of its own.
    if (value != nullptr && std::filesystem::path{value}.is_absolute())
      return std::filesystem::path{value} / below;
  }
  return std::nullopt;
}

inline std::filesystem::path default_state_folder(std::string_view zone) {
  if (const auto root = default_state_root()) return *root / file_name_for(zone);
  throw InputError{"neither XDG_STATE_HOME nor HOME is set, so name a folder for the ledgers"};
}

/// One spelling for each file or folder, whether or not it exists.
inline std::filesystem::path real_path(const std::filesystem::path& path) {
  const auto real = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  return real.has_filename() ? real : real.parent_path();
}

}  // namespace hxai::pilot
