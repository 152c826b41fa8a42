#include <limits>

#include <hxai/core/iana.hpp>
#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/box.hpp>
#include <hxai/ledger/statement.hpp>
#include <hxai/zone/bulletin.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

#include "support/catch.hpp"
#include "support/explainers.hpp"
#include "support/spending.hpp"
#include "support/split.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

Categories kitchen() { return {"oven", "kettle", "fridge"}; }

/// Two days of 2 kW of oven at 18:00, 1 kW of kettle at 07:00 and a steady fridge.
Eigen::MatrixXd two_days() {
  Eigen::MatrixXd kwh = Eigen::MatrixXd::Zero(48, 3);
  kwh(18, 0) = kwh(42, 0) = 2;
  kwh(7, 1) = kwh(31, 1) = 1;
  kwh.col(2).setConstant(0.1);
  return kwh;
}

template <Explainer E>
auto box_of(const Parties& parties, const Eigen::MatrixXd& kwh, E explainer) {
  return PrivateDataBox{Readings{kitchen(), kwh}, std::move(explainer), LaplaceSummarizer{},
                        accepting(parties, {Epsilon{2000}}, MemoryLedger{})};
}

Eigen::VectorXd statistic_for(const Readings& readings, const Query& query) {
  return statistic_of(readings, Excess{}, query, {readings.categories(), query}).values;
}

template <class T>
concept Aggregates = requires(ZonalAggregator& zone, const T& value) { zone.add(value); };
template <class T>
concept Encodes = requires(const T& value) {
  value.encode();
} || std::is_constructible_v<Json, T> || std::is_constructible_v<Release<LaplacePayload>, T>;

static_assert(Aggregates<Release<LaplacePayload>> && Encodes<Release<LaplacePayload>>);
static_assert(!Aggregates<Explanation> && !Aggregates<Statistic> && !Aggregates<BoundedVector> &&
              !Aggregates<Readings> && !Aggregates<Eigen::VectorXd> && !Aggregates<LaplacePayload>);
static_assert(!Encodes<Explanation> && !Encodes<Statistic> && !Encodes<BoundedVector> &&
              !Encodes<Readings>);

}  // namespace

TEST_CASE("statistics match a calculation by hand") {
  const Parties parties;
  const Readings readings{kitchen(), two_days()};
  const Drivers evening{Epsilon{1}};
  CHECK(statistic_for(readings, parties.ask(evening))
            .isApprox(values({2.0 / 4 - 2.0 / 24, -1.0 / 24, 0})));
  CHECK(statistic_for(readings, parties.ask(1)).isApprox(values({2, 1, 0}) * 2 * 23 / 24 / 24));
  // Half of the oven's hour lies in this window of one hour.
  CHECK_THAT(
      statistic_for(readings, parties.ask(Drivers{Epsilon{1}, Window::parse("18:30-19:30")}))[0],
      WithinAbs(1 - 2.0 / 24, 1e-12));
  CHECK(statistic_for(readings, parties.ask(evening, {.categories = {"kettle"}}))
            .isApprox(values({-1.0 / 24, 2.0 / 4 - 2.0 / 24})));
}

TEST_CASE("load is in kW whatever the step, type and storage order") {
  Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> quarters(4 * 48, 3);
  for (Eigen::Index row = 0; row < quarters.rows(); ++row) {
    quarters.row(row) = two_days().row(row / 4).cast<float>() / 4;
  }
  const auto query = Parties{}.ask(Drivers{Epsilon{1}});
  CHECK(statistic_for({kitchen(), quarters, {.step = 15min}}, query)
            .isApprox(statistic_for({kitchen(), two_days()}, query), 1e-6));
  CHECK_THROWS_WITH((Readings{kitchen(), Eigen::Matrix2d::Zero()}), mentions("2 columns for 3"));
}

TEST_CASE("windows and periods follow the zone's clock across a change") {
  // Oslo goes from UTC+1 to UTC+2 on the second day, so 19:00 there is 18:00 and then 17:00 UTC.
  const Readings readings{
      kitchen(), two_days(), {noon_on("2024-03-30") - 12h, 1h, iana_time_zone("Europe/Oslo")}};
  const auto oven_on = [&](const char* day) {
    return statistic_for(
        readings, Parties{}.ask(Drivers{Epsilon{1}, Window::parse("19-20")},
                                {.period = Period{day, day}, .time_zone = "Europe/Oslo"}))[0];
  };
  CHECK_THAT(oven_on("2024-03-30"), WithinAbs(2 - 2.0 / 23, 1e-12));
  CHECK_THAT(oven_on("2024-03-31"), WithinAbs(-2.0 / 23, 1e-12));
}

TEST_CASE("a box releases its shares, and repeats itself for free") {
  const Parties parties;
  auto box = box_of(parties, two_days(), Excess{});
  const auto release = *box.answer(parties.ask(1000));
  // The noise scale is 0.002, so this fails with a probability of exp(-25).
  CHECK_THAT(static_cast<double>(release.payload().steps[0]) / grid_steps,
             WithinAbs(2.0 / 3, 0.05));
  CHECK(box.answer(parties.ask(1000))->encode() == release.encode());
  CHECK(box.accountant().left() == Epsilon{1000});
  CHECK(box.failures().empty());
  CHECK(box.explain().values.rows() == 48);
  CHECK_THAT(
      box.answer(parties.ask(Importance{Epsilon{1}}, {.categories = {"sauna"}})).denial().message,
      mentions("sauna"));
  CHECK_THAT(
      box.answer(parties.ask(Importance{Epsilon{1}}, {.time_zone = "Asia/Tokyo"})).denial().message,
      mentions("clock is UTC"));
}

TEST_CASE("a failure that depends on readings looks like any other release") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Parties parties;
  const auto query = parties.ask(Drivers{Epsilon{1000}});
  const auto ordinary = box_of(parties, two_days(), TreeShap{}).answer(query)->encode();
  const auto check_quiet = [&](auto box, const std::string& cause) {
    const auto release = *box.answer(query);
    CHECK(release.encode().size() == ordinary.size());
    CHECK(box.accountant().left() == Epsilon{1000});
    CHECK(std::abs(release.payload().steps[0]) < grid_steps / 20);
    CHECK(release.payload().steps.back() > grid_steps / 20 * 19);  // no data
    CHECK(release.payload().steps != std::vector<std::int64_t>{0, 0, 0, 0, 0, 0, grid_steps});
    REQUIRE(box.failures().size() == 1);
    CHECK_THAT(box.failures()[0].cause, mentions(cause));
  };
  const auto explaining = [&](auto explain) {
    return box_of(parties, two_days(), Arbitrary{explain});
  };

  check_quiet(box_of(parties, Eigen::MatrixXd(0, 3), TreeShap{}), "period");
  check_quiet(box_of(parties, two_days() * std::nan(""), TreeShap{}), "period");
  check_quiet(box_of(parties, two_days().topRows(12), TreeShap{}), "window");
  check_quiet(box_of(parties, two_days() * 8e307, Excess{}), "not finite");
  check_quiet(explaining([&](const Dataset&) {
                return Explanation{
                    values({std::nan(""), infinity, -infinity}).transpose().replicate(48, 1)};
              }),
              "not finite");
  check_quiet(explaining([](const Dataset&) { return Explanation{}; }), "each row");
  check_quiet(box_of(parties, two_days(), OwnTrees{{{}, 3, 0, Link::log}}), "log units");
  check_quiet(explaining([](const Dataset&) -> Explanation { throw std::bad_alloc{}; }), "alloc");
}

TEST_CASE("a release does not show how long the one before it took") {
  const Parties parties;
  Instant now = noon_on("2024-03-01");
  PrivateDataBox box{Readings{kitchen(), two_days()}, Excess{}, LaplaceSummarizer{},
                     accepting(parties, {Epsilon{2}}, MemoryLedger{}, [&] { return now += 7s; })};
  CHECK(box.answer(parties.ask(1))->charge().date == box.answer(parties.ask(1, 2))->charge().date);
}

TEST_CASE("households whose loads differ a thousandfold get the same noise") {
  const Parties parties;
  const auto query = parties.ask(Drivers{Epsilon{1}});
  for (const double size : {1.0, 1000.0}) {
    auto box = box_of(parties, size * two_days(), Excess{});
    double distance = 0;
    for (std::uint32_t round = 1; round <= 600; ++round) {
      const auto payload = box.answer(parties.ask(query.question(), {.round = round}))->payload();
      REQUIRE(payload.scale() == 2.0 * grid_steps);
      distance += std::abs(static_cast<double>(payload.steps[2])) / 600;  // the steady fridge
    }
    CHECK_THAT(distance,
               WithinAbs(2.0 * grid_steps, 0.6 * grid_steps));  // false alarms: under 1e-9
  }
}

TEST_CASE("boxes with the same public facts and very different readings cannot be told apart") {
  const Parties parties;
  Eigen::MatrixXd out_at_night = two_days();
  for (const int hour : {17, 18, 19, 20, 41, 42, 43, 44})
    out_at_night.row(hour).setConstant(std::nan(""));
  const Epsilon one{1};
  const std::vector<Question> questions{
      Importance{one},         Profile{one},        Drivers{one},           Appliance{one, "oven"},
      Appliance{one, "sauna"}, Profile{one, 15min}, Importance{Epsilon{50}}};
  const auto seen_from_outside = [&](const Eigen::MatrixXd& kwh) {
    PrivateDataBox box{Readings{kitchen(), kwh}, TreeShap{{.trees = 3}}, LaplaceSummarizer{},
                       accepting(parties, {.budget = Epsilon{7.5}, .price = 1}, MemoryLedger{})};
    std::vector<std::string> seen;
    for (const auto& question : questions) {
      for (const Model& model : {Model{Load{}}, Model{Cost{}}, Model{Forecast{}}}) {
        if (question.name() == Profile::name && model.name() == Forecast::name) continue;
        const auto answer =
            box.answer(parties.ask(question, {.model = model, .bid = Bid{100, 0.5, 1, 2}}));
        seen.push_back(answer
                           ? concat(answer->encode().size(), " bytes at ", answer->charge().epsilon)
                           : concat(answer.denial()));
        seen.push_back(to_string(box.accountant().left()));
      }
    }
    return seen;
  };
  const auto ordinary = seen_from_outside(two_days());
  CHECK_THAT(ordinary.front(), mentions("bytes at 1"));
  CHECK(seen_from_outside(out_at_night) == ordinary);
  CHECK(seen_from_outside(two_days() * std::nan("")) == ordinary);
  CHECK(seen_from_outside(Eigen::MatrixXd(0, 3)) == ordinary);
}

TEST_CASE("profiles and appliances go by local time of day") {
  const Parties parties;
  const Readings readings{kitchen(), two_days()};
  CHECK(statistic_for(readings, parties.ask(Profile{Epsilon{1}, 12h}))
            .isApprox(values({0.1 + 1.0 / 12, 0.1 + 2.0 / 12})));
  CHECK(statistic_for(readings, parties.ask(Appliance{Epsilon{1}, "oven", 6h}))
            .isApprox(values({-1, -1, -1, 3}) / 12));
  const Layout layout{kitchen(), parties.ask(Appliance{Epsilon{1}, "oven", 6h, 0.5})};
  CHECK(layout.labels() == std::vector<std::string>{"00:00", "06:00", "12:00", "18:00"});
  CHECK(layout.bound().radius() == 2);

  // 02:00 comes twice on the night that the clocks go back, and counts as a mean of the two.
  const Readings autumn{{"oven"},
                        Eigen::VectorXd::LinSpaced(25, 0, 24),
                        {noon_on("2024-10-26") + 10h, 1h, iana_time_zone("Europe/Oslo")}};
  CHECK(statistic_for(autumn, parties.ask(Profile{Epsilon{1}}, {.time_zone = "Europe/Oslo"}))
            .head(4) == values({0, 1, 2.5, 4}));
}

TEST_CASE("a household compares itself with what is published, at no cost to anyone") {
  const Parties parties;
  auto neighbour = box_of(parties, two_days().rowwise().reverse(), Excess{});
  const auto query = parties.ask(1000);
  ZonalAggregator zone{kitchen(), query};
  zone.add(*neighbour.answer(query));
  Bulletin bulletin{parties.dealer.public_key(), MemoryLedger{}};
  bulletin.publish(std::move(zone).finish());

  const Querier resident{"no. 12"};
  const auto pass = parties.dealer.approve(resident, {.budget = Epsilon{1}});
  const auto asked = resident.ask(pass, Importance{Epsilon{1}});
  CHECK(bulletin.answer(asked).denial().reason == Reason::unknown_agreement);
  bulletin.accept(pass);
  CHECK(bulletin.answer(Querier{"no. 12"}.ask(pass, asked.question())).denial().reason ==
        Reason::forged);
  CHECK(bulletin.answer(resident.ask(pass, Drivers{Epsilon{1}})).denial().reason ==
        Reason::not_published);
  CHECK(neighbour.answer(asked).denial().reason == Reason::unknown_agreement);

  auto own = box_of(parties, two_days(), Excess{});
  const Comparison comparison = own.compare(*bulletin.answer(asked));
  CHECK(comparison.own.isApprox(values({2.0 / 3, 1.0 / 3, 0}), 1e-6));
  CHECK(comparison.side(0) == 1);
  CHECK(comparison.side(2) == -1);
  CHECK(own.accountant().left() == Epsilon{2000});
  CHECK(neighbour.accountant().left() == Epsilon{1000});

  bulletin.revoke(parties.dealer.revoke(pass));
  CHECK(bulletin.answer(asked).denial().reason == Reason::revoked);
}

TEST_CASE("a query that does not fit the box is judged for authority first, and recorded") {
  const Parties parties{{.budget = Epsilon{1}, .categories = {"car", "oven"}}};
  const MemoryLedger ledger;
  PrivateDataBox box{Readings{kitchen(), two_days()}, Excess{}, LaplaceSummarizer{},
                     accepting(parties, {Epsilon{1}}, ledger)};
  const auto query = parties.ask(Appliance{Epsilon{1}, "car"});
  CHECK(box.answer({query.request(), {}}).denial().reason == Reason::altered);
  CHECK(box.answer(query).denial().reason == Reason::out_of_scope);
  CHECK(Statement{"home", ledger}.lines().back().reason == Reason::out_of_scope);
  CHECK(box.answer(parties.grid.sign(*box.answer(parties.ask(1)).denial().alternative)));
}

TEST_CASE("a box gives shares only to a pair with an aggregator that it trusts") {
  const SplitZone zone;
  const auto query = zone.parties.ask(2);
  const auto box_with = [&](HouseholdPolicy policy, auto summarizer) {
    return PrivateDataBox{Readings{kitchen(), two_days()}, Excess{}, std::move(summarizer),
                          accepting(zone.parties, std::move(policy), MemoryLedger{})};
  };
  HouseholdPolicy policy{.budget = Epsilon{5}, .aggregators = {SigningKey{}.public_key()}};
  CHECK(box_with(policy, SplitSummarizer{}).answer(query).denial().reason == Reason::untrusted);

  policy.aggregators.push_back(zone.pair[1].public_key());
  CHECK(box_with(policy, LaplaceSummarizer{}).answer(query).denial().reason == Reason::untrusted);
  auto box = box_with(policy, SplitSummarizer{});
  CHECK(box.answer(query)->encode() == box.answer(query)->encode());
  CHECK(box.accountant().left() == Epsilon{3});

  Request diverted = query.request();
  diverted.aggregators[0] = policy.aggregators[0];
  CHECK(box.answer(zone.parties.grid.sign(diverted)).denial().reason == Reason::out_of_scope);
  diverted.aggregators[0] = diverted.aggregators[1];
  CHECK_THROWS_WITH(zone.parties.grid.sign(diverted), mentions("two different"));

  policy.most_epsilon = Epsilon{1};
  CHECK(box_with(policy, SplitSummarizer{}).answer(query).denial().reason ==
        Reason::epsilon_too_high);
}
