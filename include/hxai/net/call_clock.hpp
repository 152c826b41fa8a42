#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string_view>

#include <hxai/net/postbox.hpp>
#include <hxai/query/denial.hpp>

namespace hxai::net {

/// The time of a call, which is its entity's. A party takes it from the first message that it
/// gets, and counts on from there, so neither a gap between clocks nor a jump of one moves the end.
class CallClock {
 public:
  /// The largest gap. Beyond it somebody's date is wrong, and dates decide what is in force.
  static constexpr std::chrono::seconds slack = std::chrono::minutes{5};

  /// A stamp that is a moment old has only been on its way.
  CallClock(const Postbox& postbox, Instant stamp) : ahead_{stamp - postbox.steady()} {
    if (ahead_.count() < 0 && ahead_.count() >= -2) ahead_ = {};
  }

  /// The first message may have waited on a stalled link, and a later one then shows it.
  void catch_up(const CallClock& later) { ahead_ = std::max(ahead_, later.ahead_); }

  /// From a party's `steady` time, and back.
  Instant of_call(Instant steady) const { return steady + ahead_; }
  Instant steady(Instant of_call) const { return of_call - ahead_; }

  /// Why the party, such as "the box", cannot go by its own clock now.
  std::optional<Denial> fault(const Postbox& postbox, std::string_view who) const {
    const Instant theirs = of_call(postbox.steady());
    const Instant own = postbox.now();
    if (std::chrono::abs(theirs - own) <= slack) return std::nullopt;
    return Denial{Reason::wrong_clock,
                  concat(who, "'s clock says ", format_instant(own), ", and the entity's ",
                         format_instant(theirs), "; they must agree within ",
                         slack / std::chrono::minutes{1}, " minutes")};
  }

 private:
  std::chrono::seconds ahead_;
};

}  // namespace hxai::net
