#pragma once

#include <algorithm>
#include <chrono>
#include <string>

#include <hxai/core/window.hpp>
#include <hxai/query/question.hpp>

namespace hxai {

/// Each player's mean signed SHAP value inside a daily window.
struct Drivers {
  static constexpr auto name = "drivers";

  Epsilon epsilon{};
  Window window = evening_peak();
  double cap = 1;  ///< On the L1 norm of one household's vector, in kW or money an hour.

  Parameters parameters() const { return {{"window", to_string(window)}}; }
  static Drivers from(const Parameters& given) {
    return {.window = Window::parse(given.text("window"))};
  }

  /// Values are measured against the day's mean, so a window also tells of the hours outside it.
  QuestionFacts facts() const {
    return {.granularity = std::min(window.length(), whole_day - window.length())};
  }
  std::string quantity(const ModelFacts& model) const {
    return excess_of(model) + ", " + to_string(window);
  }

  Drivers coarser(std::chrono::minutes length) const {
    const auto start = (window.from() + window.length() / 2 - length / 2 + whole_day) % whole_day;
    return {.window = {start, (start + length) % whole_day}};
  }

  auto reduce(const auto& home) const {
    return home.by_label(
        [&](const auto& shap) { return home.data().times.mean_inside(window, shap); });
  }
};

}  // namespace hxai
