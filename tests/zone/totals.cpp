#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <hxai/json/estimate.hpp>
#include <hxai/study/evaluate.hpp>
#include <hxai/zone/report.hpp>

#include "support/catch.hpp"
#include "support/explainers.hpp"

using namespace hxai;

namespace {

/// From 17:00 to 21:00 the oven of home i draws i mod 4 times 0.2 kW, its dryer 0.3 kW, and its
/// heater 0.2 kW less than its usual 0.5. Every tenth home has no readings.
std::vector<Readings> evening_homes() {
  std::vector<Readings> homes;
  for (int home = 0; home < 400; ++home) {
    Eigen::MatrixXd kw = Eigen::RowVector3d{0, 0, 0.5}.replicate(24, 1);
    kw.middleRows(17, 4).rowwise() = Eigen::RowVector3d{0.2 * (home % 4), 0.3, 0.3};
    if (home % 40 < 4) kw.setConstant(std::nan(""));
    homes.emplace_back(Categories{"oven", "dryer", "heater"}, kw);
  }
  return homes;
}

void each_evening_trial(const Question& question, std::size_t trials,
                        const std::function<void(const ZoneEstimate&)>& visit) {
  const Query query = study::rehearsal_of(question, {.trust = Trust::split});
  study::evaluate(study::oracle_of(evening_homes(), query, Excess{}), query,
                  {.trials = trials, .on_trial = visit});
}

}  // namespace

// Of 1,500 trials, a rate of 95% strays by 3 points, five deviations, once in a million seeds.
TEST_CASE("the intervals of the whole peak, and of each part of it, hold 95% of the time") {
  study::Score total;
  study::Score part;
  each_evening_trial(Peak{.epsilon = Epsilon{1}, .cap = 2}, 1500,
                     [&](const ZoneEstimate& estimate) {
                       const auto holds = [](const ZoneEstimate::Value& value, double truth) {
                         return value.low <= truth && truth <= value.high ? 1 : 0;
                       };
                       total.add(holds(estimate.for_all(estimate.total()), 400 * 0.9));
                       part.add(holds(estimate.part_of_total(0).value(), 1.0 / 3));
                     });
  CHECK_THAT(total.mean(), WithinAbs(0.955, 0.03));
  CHECK_THAT(part.mean(), WithinAbs(0.955, 0.03));
}

TEST_CASE("prevalence counts homes, with the noise that it states") {
  using Case = std::pair<Prevalence, Eigen::Vector3d>;
  const Epsilon epsilon{2};
  const auto asked = GENERATE_COPY(
      Case{{epsilon}, {0.5, 0.5, 0}}, Case{{.epsilon = epsilon, .threshold = 0.1}, {0.75, 1, 1}},
      Case{{.epsilon = epsilon, .threshold = 0.1, .direction = Direction::down}, {0, 0, 1}},
      Case{{.epsilon = epsilon, .threshold = 0.3, .direction = Direction::up}, {0.5, 0, 0}});
  study::Score error;
  each_evening_trial(asked.first, 500, [&](const ZoneEstimate& estimate) {
    for (Eigen::Index label = 0; label < 3; ++label)
      error.add((estimate.mean[label] - asked.second[label]) /
                estimate.deviation(static_cast<std::size_t>(label)));
  });
  CHECK_THAT(error.mean(), WithinAbs(0, 0.15));  // both are over five deviations wide
  CHECK_THAT(error.deviation(), WithinAbs(1, 0.15));
}

TEST_CASE("votes stay in the ball whatever a question gives") {
  const Bound bound = Bound::votes(GENERATE(std::size_t{1}, 5, 257));
  for (const double value : {0.0, 1.0, -7.0, 1e300}) {
    const auto vector =
        bound.enforce(Eigen::VectorXd::Constant(static_cast<Eigen::Index>(bound.size()), value));
    CHECK(bound.could_give(vector.steps(), 0));
    CHECK(vector.steps()[bound.no_data_slot()] == 0);
    CHECK_THAT(bound.values(vector)[0], WithinAbs(value > 0 ? 1 : 0, 1e-4));
  }
}

TEST_CASE("an answer opens with how large the peak is, what makes it and how sure that is") {
  each_evening_trial(Drivers{Epsilon{1000}}, 1, [](const ZoneEstimate& estimate) {
    const auto sentences = summary(estimate, claims_of(estimate));
    REQUIRE(sentences.size() == 3);
    CHECK_THAT(sentences[0], mentions("At 17:00-21:00") && mentions("333.") &&
                                 mentions("W above its average") && mentions("133.3 kW"));
    CHECK_THAT(sentences[1], mentions("heater takes off 166."));
    CHECK_THAT(sentences[2], mentions("95%") && mentions(" or ") && mentions("cap of 1 kW"));
    const auto steps = steps_of(estimate, claims_of(estimate));
    CHECK_THAT(steps[2].from + steps[2].value.mean, WithinAbs(steps[3].value.mean, 1e-9));
  });
  each_evening_trial(Peak{.epsilon = Epsilon{1}, .cap = 1000}, 1, [](const ZoneEstimate& estimate) {
    CHECK_THAT(concat(estimate),
               mentions("lost in noise") && mentions("No value can be told from zero"));
    CHECK(Json(estimate)["part_of_peak"]["estimate"][0].is_null());
  });
}

TEST_CASE(
    "an answer gives no direction that the cap could have reversed, nor a largest of nothing") {
  const auto summary_of = [](double most_kw, double few_kw) {
    std::vector<Readings> homes;
    while (homes.size() < 100) {
      Eigen::MatrixXd kw = Eigen::MatrixXd::Zero(24, 2);
      kw.col(0).segment(17, 4).setConstant(homes.size() < 90 ? most_kw : few_kw);
      homes.emplace_back(Categories{"heater", "car"}, kw);
    }
    const Query query = study::rehearsal_of(Drivers{Epsilon{100}}, {.trust = Trust::split});
    study::SeededRandomness random{1};
    const auto estimate =
        study::run_split_trial(study::oracle_of(homes, query, Excess{}), query, {}, random);
    return join(summary(estimate, claims_of(estimate)), " ");
  };
  CHECK_THAT(summary_of(0.3, -5),
             mentions("may be above or below") && mentions("10% of the homes passed"));
  CHECK_THAT(summary_of(-0.4, -0.4), mentions("below its average") && !mentions("car"));
}
