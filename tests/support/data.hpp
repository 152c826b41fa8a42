#pragma once

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

inline bool has_data_folder() {
  return std::getenv("HXAI_DATA_DIR") != nullptr;  // NOLINT(concurrency-mt-unsafe)
}

/// For tests tagged [.data], which run only when asked for.
inline std::filesystem::path data_folder() {
  const char* folder = std::getenv("HXAI_DATA_DIR");  // NOLINT(concurrency-mt-unsafe)
  if (!folder) throw std::runtime_error{"HXAI_DATA_DIR is not set"};
  return std::filesystem::absolute(folder);
}
