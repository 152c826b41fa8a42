#pragma once

#include <chrono>
#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/calendar.hpp>
#include <hxai/core/part.hpp>

namespace hxai {

/// A player that has no features: the target less what the model predicts.
inline constexpr auto unexplained_player = "unexplained";

/// What a reader of a model's answers must know.
struct Caveat {
  std::string text;
  std::string player{};  ///< One that is not measured, so that its value is noise around zero.
  /// It holds for a reference shorter than this.
  std::chrono::days below = std::chrono::days::max();
};

/// What anyone may know of a household model.
struct ModelFacts {
  std::string target;  ///< What it explains, such as "load".
  std::string unit = "kW";
  bool has_categories = true;          ///< Whether the zone's categories are among its players.
  std::vector<std::string> players{};  ///< The others.
  std::chrono::minutes granularity = whole_day;  ///< The shortest part of a day that it sets apart.
  std::chrono::days warm_up{0};  ///< Whole days at the start of a period that it may use up.
  bool is_prediction = false;    ///< Of its target, from earlier rows.
  bool is_of_total = false;      ///< Its target sets no category apart.
  std::pair<int, int> cap_powers{-8, 7};  ///< The powers of 2 among which a cap is sized.
  /// Its target is the sum of the categories, each of which is its own first feature.
  bool is_sum = false;
  std::string category{};  ///< If its target is one category. A query with it is then specific.
  std::vector<Caveat> caveats{};

  /// Those that hold for a reference of that length.
  std::vector<Caveat> caveats_for(std::chrono::days length) const {
    auto holding = caveats;
    std::erase_if(holding, [&](const Caveat& caveat) { return length >= caveat.below; });
    return holding;
  }
};

/// Says what a household's model learns. Its `build(features)` fills in a `Features`; as a template
/// it is compiled only where there are readings.
template <class M>
concept ModelPart = Part<M> && requires(const M& model) {
  { model.facts() } -> std::same_as<ModelFacts>;
};

/// A household model of any type.
class Model : public AnyPart<ModelFacts> {
 public:
  explicit Model(UnknownPart part) : AnyPart{std::move(part)} {}

  template <ModelPart M>
  Model(const M& model) : AnyPart{model, +[](const M& own) { return own.facts(); }} {}
};

}  // namespace hxai
