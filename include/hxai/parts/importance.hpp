#pragma once

#include <string>

#include <hxai/query/question.hpp>

namespace hxai {

/// Each player's share of a household's mean absolute SHAP value.
struct Importance {
  static constexpr auto name = "importance";

  Epsilon epsilon{};

  static QuestionFacts facts() { return {.granularity = whole_day}; }
  static std::string quantity(const ModelFacts& model) {
    return "share in the variation of a household's " + model.target;
  }

  static auto reduce(const auto& home) {
    return home.by_label([](const auto& shap) { return shap.cwiseAbs().mean(); });
  }
};

}  // namespace hxai
