#pragma once

#include <chrono>
#include <string>

#include <hxai/core/when.hpp>
#include <hxai/query/question.hpp>

namespace hxai {

/// Each player's mean signed SHAP value inside a daily window, or in chosen hours.
struct Drivers {
  static constexpr auto name = "drivers";

  Epsilon epsilon{};
  Window window = evening_peak();
  double cap = 1;  ///< On the L1 norm of one household's vector, in kW or money an hour.
  Hours hours{};   ///< In place of the window.

  When when() const { return {window, hours}; }
  Parameters parameters() const { return when().parameters(); }

  static Drivers from(const Parameters& given) {
    const When when = When::from(given);
    return {.window = when.window, .hours = when.hours};
  }

  QuestionFacts facts() const { return QuestionFacts::about(when(), Values::parts_of_excess); }
  std::string quantity(const ModelFacts& model) const {
    return excess_of(model) + ", " + to_string(when());
  }
  Drivers coarser(std::chrono::minutes length) const { return {.window = when().widened(length)}; }

  auto reduce(const auto& home) const {
    return home.by_label([&](const auto& shap) { return when().mean(home.data().times, shap); });
  }
};

}  // namespace hxai
