#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <hxai/core/scale.hpp>
#include <hxai/core/when.hpp>
#include <hxai/parts/drivers.hpp>
#include <hxai/query/question.hpp>

namespace hxai {

enum class Direction : std::uint8_t { either, up, down };

constexpr std::array<std::string_view, 3> names_of(Direction /*tag*/) {
  return {"either", "up", "down"};
}

/// The share of households in which each player is the largest driver, or passes a threshold.
struct Prevalence {
  static constexpr auto name = "prevalence";

  Epsilon epsilon{};
  Window window = evening_peak();
  Hours hours{};                            ///< In place of the window.
  std::optional<double> threshold{};        ///< Above 0, in kW or money an hour.
  Direction direction = Direction::either;  ///< In which it is passed.

  When when() const { return {window, hours}; }

  Parameters parameters() const {
    Parameters given = when().parameters();
    if (threshold) given.set("threshold", *threshold);
    if (direction != Direction::either) given.set("direction", direction);
    return given;
  }

  static Prevalence from(const Parameters& given) {
    const When when = When::from(given);
    Prevalence read{.window = when.window, .hours = when.hours};
    if (given.has("direction"))
      read.direction = parse_enum<Direction>("direction", given.text("direction"));
    if (!given.has("threshold") && !given.has("direction")) return read;
    read.threshold = given.number<double>("threshold");
    if (!std::isfinite(*read.threshold) || *read.threshold <= 0)
      throw InputError{"a threshold is above 0; for a fall, give the direction down"};
    return read;
  }

  QuestionFacts facts() const {
    return QuestionFacts::about(when(), threshold ? Values::vote_each : Values::one_vote);
  }

  std::string quantity(const ModelFacts& model) const {
    std::string what = "is the largest driver of " + model.target;
    if (threshold) {
      const std::array verbs{"moves ", "raises ", "lowers "};
      const Scale scale{model.unit, *threshold, 0};
      what = concat(verbs.at(static_cast<std::size_t>(direction)), model.target, " by more than ",
                    scale.of(*threshold), ' ', scale.unit());
    }
    return concat("share of households in which each part ", what, ", ", to_string(when()));
  }

  Prevalence coarser(std::chrono::minutes length) const {
    return {.window = when().widened(length), .threshold = threshold, .direction = direction};
  }

  /// A household in which nothing is above its average has no largest driver.
  auto reduce(const auto& home) const {
    auto votes = Drivers{.window = window, .hours = hours}.reduce(home);
    if (!votes.allFinite()) return votes;
    const auto largest = std::max_element(votes.begin(), votes.end()) - votes.begin();
    for (std::ptrdiff_t label = 0; double& value : votes) {
      const bool counts = threshold ? passes(value) : label++ == largest && value > rounding;
      value = counts ? 1 : 0;
    }
    return votes;
  }

 private:
  static constexpr double rounding = 1e-9;

  bool passes(double value) const {
    return (direction != Direction::down && value > *threshold) ||
           (direction != Direction::up && -value > *threshold);
  }
};

}  // namespace hxai
