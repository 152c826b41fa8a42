#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <utility>

#include <hxai/core/calendar.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/epsilon.hpp>
#include <hxai/privacy/limits.hpp>

namespace hxai {

/// What a household pays for one release. All of it is public.
struct Charge {
  Digest query;
  PublicKey household;
  Epsilon epsilon;
  /// A finer time would show how long the answer before this one took, which depends on readings.
  Date date;

  friend bool operator==(const Charge&, const Charge&) = default;
};

/// What split trust needs to address and sign a household's shares.
struct Sealing {
  std::array<PublicKey, 2> aggregators;
  SigningKey household;
  Digest labels{};  ///< The box fills this in.
};

/// The right to draw noise once, at the epsilon charged.
class Receipt {
 public:
  /// For accountants. The caller must store the charge before the release that it buys leaves.
  static Receipt issue(const Charge& charge, std::optional<Sealing> sealing = {}) {
    check_query_epsilon(charge.epsilon);
    return Receipt{charge, std::move(sealing)};
  }

  Receipt(Receipt&& other) noexcept
      : charge_{other.charge_},
        sealing_{std::move(other.sealing_)},
        unused_{std::exchange(other.unused_, false)} {}
  Receipt& operator=(Receipt&& other) noexcept {
    charge_ = other.charge_;
    sealing_ = std::move(other.sealing_);
    unused_ = std::exchange(other.unused_, false);
    return *this;
  }
  Receipt(const Receipt&) = delete;
  Receipt& operator=(const Receipt&) = delete;
  ~Receipt() = default;

  const Charge& charge() const { return charge_; }
  const std::optional<Sealing>& sealing() const { return sealing_; }

  /// The epsilon to draw noise for. Throws if the receipt was redeemed or moved from.
  [[nodiscard]] Epsilon redeem() {
    if (!std::exchange(unused_, false)) throw std::logic_error{"the receipt was already used"};
    return charge_.epsilon;
  }

 private:
  Receipt(const Charge& charge, std::optional<Sealing> sealing)
      : charge_{charge}, sealing_{std::move(sealing)} {}

  Charge charge_;
  std::optional<Sealing> sealing_;
  bool unused_ = true;
};

}  // namespace hxai
