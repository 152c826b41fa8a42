#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <hxai/core/text.hpp>
#include <hxai/query/request.hpp>

namespace hxai {

/// Why a query is denied. docs/reference/fields.md says when each is given.
enum class Reason : std::uint8_t {
  unknown_agreement,
  forged,
  altered,
  revoked,
  not_yet_valid,
  expired,
  out_of_scope,
  too_fine,
  epsilon_too_high,
  opted_out,
  untrusted,
  outside_service_period,
  period_not_ended,
  agreement_budget,
  household_budget,
  cohort_too_small,
  not_published,
  not_sized,
  withdrawn,
  wrong_clock,
  unknown_part,
  not_in_series,
  delta_budget,
};

constexpr std::array<std::string_view, 23> names_of(Reason /*tag*/) {
  return {"unknown_agreement", "forged",           "altered",          "revoked",
          "not_yet_valid",     "expired",          "out_of_scope",     "too_fine",
          "epsilon_too_high",  "opted_out",        "untrusted",        "outside_service_period",
          "period_not_ended",  "agreement_budget", "household_budget", "cohort_too_small",
          "not_published",     "not_sized",        "withdrawn",        "wrong_clock",
          "unknown_part",      "not_in_series",    "delta_budget"};
}

/// A refusal. It costs nothing, and depends on public facts only.
struct Denial {
  Reason reason;
  std::string message;
  std::optional<Request> alternative{};  ///< A coarser or cheaper query that would be answered.
};

inline std::ostream& operator<<(std::ostream& out, const Denial& denial) {
  out << denial.message;
  if (const auto& other = denial.alternative) {
    out << "; it would answer " << describe(*other) << " at epsilon " << other->ceiling();
  }
  return out;
}

/// A value, or the denial of one.
template <class T>
class [[nodiscard]] Outcome {
 public:
  Outcome(T value) : state_{std::move(value)} {}
  Outcome(Denial denial) : state_{std::move(denial)} {}

  explicit operator bool() const { return state_.index() == 0; }

  /// Throws if it was denied.
  const T& operator*() const& {
    if (!*this) throw std::logic_error{"denied: " + denial().message};
    return std::get<T>(state_);
  }
  T operator*() && { return **this; }
  const T* operator->() const { return &**this; }

  /// Throws if it was not denied.
  const Denial& denial() const { return std::get<Denial>(state_); }

 private:
  std::variant<T, Denial> state_;
};

}  // namespace hxai
