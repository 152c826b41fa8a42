#pragma once

#include <chrono>
#include <string>

#include <hxai/query/question.hpp>

namespace hxai {

/// Each time of day's share of a household's total load.
struct Profile {
  static constexpr auto name = "profile";

  Epsilon epsilon{};
  std::chrono::minutes step = std::chrono::hours{1};

  Parameters parameters() const { return {{"step_minutes", step.count()}}; }
  static Profile from(const Parameters& given) {
    return {.step = std::chrono::minutes{given.number<int>("step_minutes")}};
  }

  QuestionFacts facts() const {
    return {.granularity = step, .is_by_time = true, .is_of_target = true};
  }
  static std::string quantity(const ModelFacts& model) {
    return "share of a household's " + model.target + ", by time of day";
  }
  static Profile coarser(std::chrono::minutes longer) { return {.step = longer}; }

  auto reduce(const auto& home) const {
    return home.data().times.by_time(step, home.data().target);
  }
};

}  // namespace hxai
