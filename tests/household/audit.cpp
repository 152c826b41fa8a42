#include <array>
#include <cmath>

#include <hxai/core/parallel.hpp>
#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/box.hpp>
#include <hxai/household/statistics.hpp>
#include <hxai/study/dice.hpp>

#include "support/audit.hpp"
#include "support/catch.hpp"
#include "support/parties.hpp"
#include "support/spending.hpp"

using namespace hxai;

namespace {

/// The classic mistake: a sensitivity of C rather than 2C.
struct HalfTheNoise {
  using Payload = LaplacePayload;
  static Payload summarize(const BoundedVector& vector, Receipt receipt, Randomness& random) {
    Payload payload{receipt.redeem(), {vector.steps().begin(), vector.steps().end()}};
    for (auto& value : payload.steps) value += DiscreteLaplace{grid_steps, payload.epsilon}(random);
    return payload;
  }
};

/// Two homes as far apart as can be: each fills the ball with one appliance, and not the same.
template <Summarizer S>
double audited_loss(const Question& question) {
  constexpr int draws = 40'000;
  const Categories categories{"oven", "sauna"};
  const auto query = Parties{}.ask(question);
  const Layout layout{categories, query};
  study::SeededRandomness random{7};

  const auto hits = [&](Eigen::Index appliance) {
    Eigen::MatrixXd kwh = Eigen::MatrixXd::Zero(240, 2);
    kwh(Eigen::seq(18, 239, 24), appliance).setConstant(4.8 - 1e-9);  // just under the cap
    const auto vector =
        layout.bound().enforce(statistic_of({categories, kwh}, TreeShap{}, query, layout).values);
    int count = 0;
    for (int draw = 0; draw < draws; ++draw) {
      const auto steps = S{}.summarize(vector, receipt_for(query.epsilon().value()), random).steps;
      count += steps[0] >= grid_steps - 1 && steps[1] <= 0 ? 1 : 0;  // where the odds are greatest
    }
    return count;
  };
  return loss_lower_bound(hits(0), hits(1), draws);
}

/// Through whole boxes and their accountants: the largest loss that any two of a full home, a
/// clipped one and an empty one show. Each event is where the odds for one home against another are
/// greatest.
template <Summarizer S>
double loss_between_boxes(const Question& question, Scope scope = {}) {
  constexpr int draws = 1500;
  const Categories categories{"oven", "sauna"};
  const Parties parties;
  const Query query = parties.ask(question, std::move(scope));
  const Layout layout{categories, query};

  std::vector<Readings> homes;
  std::vector<BoundedVector> vectors;
  for (const auto& [oven, sauna] :
       {std::pair{1.2 - 1e-9, 0.0}, {0.0, 22.0}, {std::nan(""), std::nan("")}}) {
    Eigen::MatrixXd kwh = Eigen::RowVector2d{0 * oven, 0 * sauna}.replicate(24, 1);
    kwh.middleRows(17, 4).rowwise() = Eigen::RowVector2d{oven, sauna};
    homes.emplace_back(categories, kwh);
    vectors.push_back(
        layout.bound().enforce(statistic_of(homes.back(), TreeShap{}, query, layout).values));
  }

  std::array<std::vector<std::vector<std::int64_t>>, 3> released;
  parallel_for(homes.size(), {}, [&](std::size_t home) {
    for (int draw = 0; draw < draws; ++draw) {
      PrivateDataBox box{homes[home], TreeShap{}, S{},
                         accepting(parties, {Epsilon{9}}, MemoryLedger{})};
      released.at(home).push_back(box.answer(query)->payload().steps);
    }
  });

  double loss = 0;
  for (std::size_t pair = 0; pair < 9; ++pair) {
    if (pair / 3 == pair % 3) continue;
    const auto likely = vectors[pair / 3].steps();
    const auto unlikely = vectors[pair % 3].steps();
    const auto hits = [&](std::size_t home) {
      return static_cast<int>(std::ranges::count_if(released.at(home), [&](const auto& steps) {
        std::int64_t nearer = 0;
        for (std::size_t at = 0; at < steps.size(); ++at) {
          nearer += std::abs(steps[at] - unlikely[at]) - std::abs(steps[at] - likely[at]);
        }
        return nearer >= 3 * grid_steps / 2;
      }));
    };
    loss = std::max(loss, loss_lower_bound(hits(pair / 3), hits(pair % 3), draws));
  }
  return loss;
}

}  // namespace

TEST_CASE("an audit finds no more loss than epsilon, and catches half the noise") {
  const Epsilon epsilon{GENERATE(0.5, 2.0)};
  for (const auto& question : {Question{Importance{epsilon}}, Question{Drivers{epsilon}}}) {
    const double honest = audited_loss<LaplaceSummarizer>(question);
    const double cheating = audited_loss<HalfTheNoise>(question);
    CAPTURE(epsilon, question.name(), honest, cheating);
    CHECK(honest <= epsilon.value());
    CHECK(honest > 0.75 * epsilon.value());  // the pair is the worst, and no noise is wasted
    CHECK(cheating > epsilon.value());
  }
}

// The noise is the system's. Each bound lies over five deviations from what it is checked against.
TEST_CASE(
    "the audit holds through whole boxes, between a full home, a clipped one and an empty one",
    "[slow]") {
  const Drivers evening{Epsilon{1.5}};
  for (const Scope& scope : {Scope{}, Scope{.sizes_for = Epsilon{6}}}) {
    const double honest = loss_between_boxes<LaplaceSummarizer>(evening, scope);
    CAPTURE(honest);
    CHECK(honest <= 1.5);
    CHECK(honest > 0.6);
  }
  CHECK(loss_between_boxes<HalfTheNoise>(evening) > 1.5);
}
