#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <sstream>
#include <vector>

#include <hxai/history/report.hpp>
#include <hxai/json/history.hpp>
#include <hxai/page/history_page.hpp>
#include <hxai/study/evaluation.hpp>

#include "support/catch.hpp"
#include "support/course.hpp"

using namespace hxai;

namespace {

/// How often any label's trend is claimed, in seeded trials of 12 answers.
double rate_of_trends(
    const Course& course, int trials,
    const std::function<ZoneEstimate(std::size_t, study::Dice&, Randomness&)>& answer_on) {
  study::Dice dice{5, 0};
  study::SeededRandomness random{5};
  study::Score claimed;
  for (int trial = 0; trial < trials; ++trial) {
    Answers answers;
    while (answers.size() < course.queries.size())
      answers.push_back(answer_on(answers.size(), dice, random));
    const Change trend = trend_of(answers).value();
    claimed.add(trend.is_claimed(0) || trend.is_claimed(1) || trend.is_claimed(2) ? 1 : 0);
  }
  return claimed.mean();
}

}  // namespace

TEST_CASE("a pool is the mean over days and homes with data, with the noise of that mean") {
  const Course course{40};
  const Answers same{course.answer(0, values({0.2, 0, 0})), course.answer(1, values({0.4, 0, 0})),
                     course.answer(2, values({0.9, 0, 0}), 0.5),
                     course.answer(35, values({0.1, 0, 0}))};
  const ZoneEstimate all = pool(same);
  CHECK_THAT(all["oven"].mean, WithinAbs((0.2 + 0.4 + 0.45 + 0.1) / 3.5, 1e-6));
  CHECK_THAT(all.noise.deviation(), WithinRel(same[0].noise.deviation() / 2, 1e-9));
  CHECK((all.households == 1000 && all.pooled == 4 && all.most_epsilon == Epsilon{4} &&
         all.delta == 1e-8));
  CHECK(all.period == first_days(36));

  const Answers months = pooled_by(Pooling::month, same);
  REQUIRE(months.size() == 2);
  CHECK_THAT(pool(months)["oven"].mean, WithinAbs(all["oven"].mean, 1e-6));
  CHECK(pooled_by(Pooling::season, same).size() == 1);

  // Another series, with another cap and more homes.
  Course later{40, 2, "default", 4};
  later.enrol(3000);
  const ZoneEstimate both = pool(Answers{same[0], later.answer(1, values({3, 0, 0}))});
  CHECK_THAT(both["oven"].mean, WithinAbs((0.2 + 3 * 3) / 4, 1e-6));
  CHECK(both.most_epsilon == Epsilon{6});
  CHECK_THROWS_WITH(pool(Answers{same[0], same[0]}), mentions("does not come after"));
  CHECK_THROWS_WITH(pool(Answers{same[0], Course{2, 4, "south"}.answer(1, values({0, 0, 0}))}),
                    mentions("one zone"));
}

// Each margin is over three standard errors of 2,000 seeded trials.
TEST_CASE("a difference's intervals hold the truth, also where homes lack data") {
  const Course course{12};
  study::SeededRandomness random{4};
  study::Score held;
  study::Score wrongly;
  for (int trial = 0; trial < 2000; ++trial) {
    const Change change = change_between(course.answer(0, values({0.6, 0.2, 0}), 1, &random),
                                         course.answer(1, values({0.1, 0.2, 0}), 0.5, &random));
    held.add(change.values[0].low <= -0.5 && -0.5 <= change.values[0].high ? 1 : 0);
    wrongly.add(change.rises(0) || change.is_claimed(1) || change.is_claimed(2) ? 1 : 0);
    REQUIRE(change.with_data()->high < 0);
  }
  CHECK_THAT(held.mean(), WithinAbs(0.95, 0.015));
  CHECK(wrongly.mean() < 0.05);
}

TEST_CASE("no difference is claimed that clipping could reverse, or without data") {
  const Course course{2, 1000};
  const auto plain = course.answer(0, values({0.5, 0, 0}));
  CHECK(change_between(plain, course.answer(1, values({0.2, 0, 0}))).falls(0));
  const Change clipped = change_between(plain, course.answer(1, values({0.6, 5, 0})));
  CHECK((clipped.values[0].high < 0 && !clipped.falls(0) && clipped.is_withheld()));
  CHECK_FALSE(change_between(plain, course.answer(1, values({0, 0, 0}), 0)).is_claimed(0));
}

TEST_CASE("no difference is claimed in a cause that is not measured") {
  // The reference is too short for a season.
  const Course course{2, 1000, "default", 1, {.model = Causes{}, .reference = first_days(2)}};
  const Change change = change_between(course.answer(0, values({0, 0, 0, 0, 0})),
                                       course.answer(1, values({0.3, 0.3, 0, 0, 0})));
  REQUIRE(change.from.labels[1] == "season");
  CHECK((change.rises(0) && change.joint[1].low > change.leeway && !change.is_claimed(1)));
}

TEST_CASE("a trend is the least-squares line, and says who had data") {
  Course course{9, 1000};
  Answers answers;
  double slope = 0;
  for (std::size_t day = 0; day < 9; ++day) {
    const double oven = 0.05 * static_cast<double>(day) + (day % 3 == 0 ? 0.01 : 0);
    slope += (static_cast<double>(day) - 4) * oven / 60;
    answers.push_back(course.answer(day, values({oven, 0.1, 0})));
  }
  const Change trend = trend_of(answers).value();
  CHECK_THAT(trend.values[0].mean, WithinAbs(8 * slope, 1e-6));
  CHECK((trend.rises(0) && !trend.is_claimed(1)));
  CHECK_FALSE(trend_of(std::span{answers}.first(2)));

  course.enrol(1100);
  answers.back() = course.answer(8, values({0.4, 0.1, 0}), 0.6);
  CHECK_THAT(concat(Chronicle{answers}),
             mentions("oven rises by") && mentions("100 joined and 0 left") &&
                 mentions("100% and 60% had data: other homes may explain"));
}

// The rates are about 1.5% from noise alone, and 4% where days differ. So one seed in 20 would
// fail.
TEST_CASE("where nothing changes, a trend is claimed in at most 5% of trials", "[slow]") {
  const Course noisy{12};
  const Course exact{12, 1000};
  const auto steady = [&](std::size_t day, study::Dice& /*dice*/, Randomness& random) {
    return noisy.answer(day, values({0.4, 0.2, 0}), 1, &random);
  };
  const auto thinning = [&](std::size_t day, study::Dice& /*dice*/, Randomness& random) {
    return noisy.answer(day, values({0.4, 0.2, 0}), 1 - 0.04 * static_cast<double>(day), &random);
  };
  // Days differ by far more than the noise.
  const auto wobbling = [&](std::size_t day, study::Dice& dice, Randomness& random) {
    const double oven = dice.normal(0.4, 0.05);
    return exact.answer(day, values({oven, dice.normal(0.2, 0.05), 0}), 1, &random);
  };
  const std::array rates{rate_of_trends(noisy, 1000, steady), rate_of_trends(noisy, 1000, thinning),
                         rate_of_trends(exact, 1000, wobbling)};
  CAPTURE(rates);
  CHECK(std::ranges::max(rates) <= 0.05);

  const auto rising = [&](std::size_t day, study::Dice& /*dice*/, Randomness& random) {
    return noisy.answer(day, values({0.015 * static_cast<double>(day), 0.2, 0}), 1, &random);
  };
  CHECK(rate_of_trends(noisy, 100, rising) > 0.9);
}

TEST_CASE("times are selected as people name them") {
  const Course course{400};
  Answers answers;
  for (std::size_t day = 0; day < 400; ++day)
    answers.push_back(course.answer(day, values({0, 0, 0})));
  const auto days_in = [&](const char* text) { return Selection{text}.of(answers).size(); };
  CHECK(days_in("2001") == 365);
  CHECK(days_in("2001-02") == 28);
  CHECK(days_in("January") == 62);
  CHECK(days_in("dec-feb") == 59 + 31 + 35);
  CHECK(days_in("2001-03-01, 2001-03-10") == 10);
  CHECK_THROWS_WITH(days_in("winter"), mentions("dec-feb"));
}

TEST_CASE("a review makes regions and compares zones over the periods that they share") {
  const Course north{3, 1000, "<north>"};
  Course south{3, 1000, "south"};
  south.enrol(3000);
  std::vector<ZoneEstimate> all{south.answer(1, values({0.6, 0, 0})),
                                south.answer(2, values({0.6, 0, 0}))};
  for (const std::size_t day : {2U, 0U, 1U})
    all.push_back(north.answer(day, values({day == 0 ? 0.9 : 0.2, 0, 0})));

  const Review region = review(all, {.region = "town"});
  CHECK_THAT(region.chronicles.at(0).whole["oven"].mean, WithinAbs(0.5, 1e-6));
  CHECK_THAT(join(region.notes), mentions("leaves out 1 answer"));

  const Review zones = review(all, {.compare = {{"<north>", "south"}}});
  const Json compared = Json(zones)["comparisons"].at(0);
  CHECK_THAT(compared["change"][0].get<double>(), WithinAbs(0.4, 1e-6));
  CHECK(compared["claims"]["rises"] == Json{"oven"});
  CHECK_THROWS_WITH(review(all, {.compare = {{"south", "east"}}}), mentions("\"east\""));

  std::ostringstream csv;
  write_csv(csv, review(all));
  CHECK(std::ranges::count(csv.str(), '\n') == 1 + 5 * 3);
  CHECK_THAT(csv.str(), mentions("south,2001-01-02,2001-01-02,'=car,0,"));
  for (const Review& shown : {review(all), zones})
    CHECK_THAT(page::history_page(shown), !mentions("<north>") && mentions("north"));
}
