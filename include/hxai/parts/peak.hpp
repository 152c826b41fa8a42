#pragma once

#include <chrono>
#include <string>

#include <hxai/core/when.hpp>
#include <hxai/query/question.hpp>

namespace hxai {

/// The load inside a daily window, or in chosen hours, in parts that add up to it.
struct Peak {
  static constexpr auto name = "peak";

  Epsilon epsilon{};
  Window window = evening_peak();
  double cap = 4;  ///< On the L1 norm of one household's vector, which is about its load in kW.
  Hours hours{};   ///< In place of the window.

  When when() const { return {window, hours}; }
  Parameters parameters() const { return when().parameters(); }

  static Peak from(const Parameters& given) {
    const When when = When::from(given);
    return {.window = when.window, .hours = when.hours};
  }

  QuestionFacts facts() const { return QuestionFacts::about(when(), Values::parts_of_target); }
  std::string quantity(const ModelFacts& model) const {
    return "parts of a household's " + model.target + ", " + to_string(when());
  }
  Peak coarser(std::chrono::minutes length) const { return {.window = when().widened(length)}; }

  auto reduce(const auto& home) const {
    return home.parts_of_target(
        [&](const auto& part) { return when().mean(home.data().times, part); });
  }
};

}  // namespace hxai
