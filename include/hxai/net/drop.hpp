#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

/// The parties as separate processes, which trust nothing that a broker hands them.
namespace hxai::net {

/// Why a message was not taken.
enum class Drop : std::uint8_t {
  oversized,
  malformed,
  misaddressed,  ///< For another zone or party, or of a kind that this party does not take.
  unenrolled,    ///< Its sender has no standing to send it.
  forged,
  replayed,    ///< Seen before, or for a call that is not open.
  excess,      ///< Too many calls are open.
  impossible,  ///< No honest box could have sent it.
  doubled,     ///< Its sender has given another answer to the same query.
};
constexpr std::array<std::string_view, 9> names_of(Drop /*tag*/) {
  return {"oversized", "malformed", "misaddressed", "unenrolled", "forged",
          "replayed",  "excess",    "impossible",   "doubled"};
}

/// Any other InputError from a message means that it is malformed.
class Dropped : public InputError {
 public:
  explicit Dropped(Drop why) : InputError{"the message is " + hxai::to_string(why)}, why_{why} {}
  Drop why() const { return why_; }

 private:
  Drop why_;
};

inline void drop_unless(bool acceptable, Drop why) {
  if (!acceptable) throw Dropped{why};
}

using Drops = std::map<Drop, std::size_t>;

/// "2 malformed, 1 replayed".
inline std::string to_string(const Drops& drops) {
  std::vector<std::string> counts;
  for (const auto& [why, count] : drops) counts.push_back(concat(count, ' ', hxai::to_string(why)));
  return join(counts);
}

}  // namespace hxai::net
