#include <hxai/explain/tree_shap.hpp>
#include <hxai/study/oracle.hpp>
#include <hxai/study/town.hpp>

#include "support/catch.hpp"
#include "support/explainers.hpp"
#include "support/parties.hpp"

using namespace hxai;

static_assert(std::ranges::forward_range<study::Homes>);

TEST_CASE("a home depends on the seed and its position alone") {
  const auto town = study::simulate({.households = 5, .seed = 3});
  CHECK(town.homes[4].kwh == study::simulate({.households = 50, .seed = 3}).homes[4].kwh);
  CHECK(town.homes[4].kwh != town.homes[3].kwh);
  CHECK(town.homes[4].kwh != study::simulate({.households = 5, .seed = 4}).homes[4].kwh);
  CHECK(town.homes[4].kwh.rows() == 672);
  CHECK_THROWS_AS(study::simulate({.households = 0}), InputError);
}

TEST_CASE("homes differ in what they own, and follow the week, the weather and the price") {
  const auto town = study::simulate({.households = 200});
  Eigen::MatrixXd load = Eigen::MatrixXd::Zero(672, 7);
  Eigen::RowVectorXi owners = Eigen::RowVectorXi::Zero(7);
  for (const auto& home : town.homes) {
    REQUIRE(home.kwh.minCoeff() >= 0);
    load += home.kwh;
    owners += (home.kwh.colwise().sum().array() > 0).cast<int>().matrix();
  }
  CHECK(owners[1] == 200);
  CHECK((owners.array() > 20 && owners.array() < 195).count() == 6);

  const auto moves_with = [](const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
    return (a.array() - a.mean())
        .matrix()
        .normalized()
        .dot((b.array() - b.mean()).matrix().normalized());
  };
  const auto& conditions = town.conditions();
  CHECK(moves_with(load.col(0), conditions.temperature) < -0.7);
  CHECK(moves_with(load.col(6), conditions.temperature) > 0.3);
  CHECK(moves_with(load.col(3), conditions.price) > 0.5);
  CHECK(conditions.price.minCoeff() >= 0.1);
  CHECK(conditions.price.maxCoeff() <= 0.5);
  CHECK(load(5 * 24 + 12, 3) > 10 * load(2 * 24 + 12, 3));  // lunch on Saturday, not Wednesday
}

TEST_CASE("the stated peak driver is the true one in every season") {
  const auto query = Parties{}.ask(Drivers{.epsilon = Epsilon{1}, .cap = 100});
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Day first = parse_day("2023-01-02") + std::chrono::weeks{4 * seed};
    const auto town = study::simulate(
        {.households = 60, .seed = seed, .period = {first, first + std::chrono::days{27}}});
    Eigen::Index top = 0;
    study::oracle_of(town, query, Excess{}).mean.maxCoeff(&top);
    CAPTURE(seed);
    CHECK(town.categories[static_cast<std::size_t>(top)] == study::Town::peak_driver);
  }
}

TEST_CASE("trees alone recover what the simulated readings show directly") {
  const auto town = study::simulate({.households = 12});
  const auto query = Parties{}.ask(Drivers{Epsilon{1}});
  const Arbitrary trees{[](const Dataset& data) {
    return TreeShap{}.explain({data.features, data.target, data.players});
  }};
  CHECK(study::oracle_of(town, query, trees)
            .mean.isApprox(study::oracle_of(town, query, Excess{}).mean, 0.06));
}
