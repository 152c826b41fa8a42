#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <utility>
#include <vector>

#include <hxai/net/bodies.hpp>

namespace hxai::net {

/// Whom to invite next: one pass over the roster after another, at a rate that bounds memory and
/// spares the broker.
class Invitations {
 public:
  static constexpr std::size_t most_a_second = 2000;
  static constexpr std::size_t most_bytes_a_second = std::size_t{8} << 20;

  Invitations(std::chrono::seconds call_length, std::size_t message_bytes)
      : pause_{std::max(call_length / 20, std::chrono::seconds{1})},
        batch_{std::min(most_a_second, most_bytes_a_second / message_bytes)} {}

  /// How long it takes to reach so many.
  std::chrono::seconds time_for(std::size_t households) const {
    return std::chrono::seconds{households / batch_};
  }

  void restart(Instant from) {
    place_ = 0;
    next_ = from;
  }

  template <class HasReplied>
  std::vector<PublicKey> due(const Roster& roster, Instant now, const HasReplied& has_replied) {
    std::vector<PublicKey> keys;
    if (now < next_) return keys;
    const auto& households = roster.households;
    for (; place_ < households.size() && keys.size() < batch_; ++place_) {
      if (!has_replied(households[place_])) keys.push_back(households[place_]);
    }
    next_ = now + std::chrono::seconds{1};
    if (place_ >= households.size()) {
      place_ = 0;
      next_ = now + pause_;
    }
    return keys;
  }

 private:
  std::chrono::seconds pause_;
  std::size_t batch_;
  std::size_t place_ = 0;
  Instant next_{};
};

}  // namespace hxai::net
