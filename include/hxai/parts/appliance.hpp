#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <hxai/query/question.hpp>

namespace hxai {

/// One category's mean signed SHAP value by time of day.
struct Appliance {
  static constexpr auto name = "appliance";

  Epsilon epsilon{};
  std::string category{};
  std::chrono::minutes step = std::chrono::hours{1};
  double cap = 0.25;  ///< On the mean magnitude of one household's values.

  Parameters parameters() const {
    return {{"categories", std::vector{category}}, {"step_minutes", step.count()}};
  }

  static Appliance from(const Parameters& given) {
    if (given.list("categories").size() != 1)
      throw InputError{"an appliance query names one category"};
    return {.category = given.text("categories"),
            .step = std::chrono::minutes{given.number<int>("step_minutes")}};
  }

  QuestionFacts facts() const {
    return {.granularity = step,
            .queries = QueryClass::specific,
            .is_by_time = true,
            .is_cap_on_mean = true};
  }
  std::string quantity(const ModelFacts& model) const {
    return excess_of(model) + " due to " + category + ", by time of day";
  }
  Appliance coarser(std::chrono::minutes longer) const {
    return {.category = category, .step = longer};
  }

  auto reduce(const auto& home) const {
    return home.data().times.by_time(step, home.shap(category));
  }
};

}  // namespace hxai
