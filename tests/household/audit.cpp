#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/statistics.hpp>
#include <hxai/study/dice.hpp>

#include "support/audit.hpp"
#include "support/catch.hpp"
#include "support/parties.hpp"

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

/// Two homes as far apart as can be: each runs one huge appliance in the evening, and not the same.
template <Summarizer S>
double audited_loss(const Question& question) {
  constexpr int draws = 40'000;
  const Categories categories{"oven", "sauna"};
  const auto query = Parties{}.ask(question);
  const Layout layout{categories, query};
  study::SeededRandomness random{7};

  const auto hits = [&](Eigen::Index appliance) {
    Eigen::MatrixXd kwh = Eigen::MatrixXd::Zero(240, 2);
    kwh(Eigen::seq(18, 239, 24), appliance).setConstant(5000);
    const auto vector =
        layout.bound().enforce(statistic_of({categories, kwh}, TreeShap{}, query, layout).values);
    int count = 0;
    for (int draw = 0; draw < draws; ++draw) {
      const auto steps = S::summarize(vector, receipt_for(query.epsilon().value()), random).steps;
      count += steps[0] >= grid_steps && steps[1] <= 0 ? 1 : 0;  // where the odds are greatest
    }
    return count;
  };
  return loss_lower_bound(hits(0), hits(1), draws);
}

}  // namespace

TEST_CASE("an audit finds no more loss than epsilon, and catches half the noise") {
  const Epsilon epsilon{GENERATE(0.5, 2.0)};
  for (const auto& question : {Question{Importance{epsilon}}, Question{Drivers{epsilon}}}) {
    const double honest = audited_loss<LaplaceSummarizer>(question);
    const double cheating = audited_loss<HalfTheNoise>(question);
    CAPTURE(epsilon, to_string(kind_of(question)), honest, cheating);
    CHECK(honest <= epsilon.value());
    CHECK(honest > 0.75 * epsilon.value());  // the pair is the worst, and no noise is wasted
    CHECK(cheating > epsilon.value());
  }
}
