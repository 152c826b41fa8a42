#pragma once

#include <cstdint>
#include <vector>

namespace hxai::pilot {

/// Hashes by which one meter is recognised under any name, from the surest kind to the least. They
/// come from its readings, so they are as private as those.
struct MeterMarks {
  using Mark = std::uint64_t;

  std::vector<Mark> runs{};      ///< For each day, one run of readings that no other meter has.
  std::vector<Mark> openings{};  ///< Of its first 4, 8, 16 ... readings. Another may share these.
  std::vector<Mark> places{};    ///< Of its column in each file, by path and by inode.
};

}  // namespace hxai::pilot
