#pragma once

#include <cstddef>
#include <filesystem>

#include <hxai/json/fields.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

/// A copy of what users of format 1 have on disk.
struct StoredFormat1 {
  StoredFormat1() {
    std::filesystem::copy(std::filesystem::path{HXAI_SOURCE_DIR} / "tests/stored/format-1",
                          folder.path(), std::filesystem::copy_options::recursive);
  }

  Scratch folder;
};

/// Of the values and intervals that were recorded.
inline void check_unchanged(const hxai::Json& again, const hxai::Json& recorded) {
  for (const auto* key : {"estimate", "low", "high"}) {
    for (std::size_t label = 0; recorded.contains(key) && label < recorded[key].size(); ++label) {
      CHECK_THAT(again.at(key).at(label).get<double>(),
                 WithinRel(recorded[key][label].get<double>(), 1e-12));
    }
  }
}
