#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hxai {

/// Who adds the noise.
enum class Trust : std::uint8_t {
  local,  ///< Each box, which then trusts nobody.
  split,  ///< Two aggregators, of which a household trusts one.
};
constexpr std::array<std::string_view, 2> names_of(Trust /*tag*/) { return {"local", "split"}; }

}  // namespace hxai
