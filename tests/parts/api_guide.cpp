// The code that docs/reference/api.md shows.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <hxai/basics.hpp>
#include <hxai/explain/linear_shap.hpp>
#include <hxai/explain/prepared_shap.hpp>

#include "support/catch.hpp"

using namespace hxai;

namespace {

/// The plain mean of releases under local trust.
class MeanAggregator {
 public:
  using Payload = LocalPayload;

  MeanAggregator(const Categories& categories, const Query& query)
      : cohort_{categories, query}, sums_(cohort_.layout().bound().width()) {}

  void add(const Release<Payload>& release) {
    const auto steps =
        cohort_.layout().current(release.payload().steps, cohort_.is_earlier(release));
    cohort_.admit(release);
    add_steps(steps);
    ++homes_at_[release.charge().epsilon];
  }

  void merge(MeanAggregator other) {
    cohort_.merge(other.cohort_);
    add_steps(other.sums_);
    for (const auto& [epsilon, homes] : other.homes_at_) homes_at_[epsilon] += homes;
  }

  ZoneEstimate finish() && {
    cohort_.check_ready();
    const Query& query = cohort_.query();
    const Layout& layout = cohort_.layout();
    const ErrorLaw noise = query.request().noise(homes_at_);
    ReleasedMean mean = mean_of(layout.bound(), Trust::local, sums_, cohort_.size(), noise);
    mean.earlier = cohort_.earlier();
    ZoneEstimate estimate{query, layout, std::move(mean)};
    estimate.note_epsilons(homes_at_, Weighting::plain);
    estimate.members = std::make_shared<const std::vector<PublicKey>>(cohort_.members());
    estimate.answered = cohort_.answered();
    return estimate;
  }

 private:
  void add_steps(const std::vector<std::int64_t>& steps) {
    std::ranges::transform(sums_, steps, sums_.begin(), std::plus{});
  }

  Cohort cohort_;
  std::vector<std::int64_t> sums_;
  std::map<Epsilon, std::size_t> homes_at_;
};

static_assert(Aggregator<MeanAggregator>);

}  // namespace

TEST_CASE("an ensemble built by hand has a stump's SHAP values") {
  const RegressionTree stump{{.feature = 0, .threshold = 5, .left = 1, .right = 2, .cover = 4},
                             {.value = 10, .cover = 3},
                             {.value = 30, .cover = 1}};
  const Ensemble model{{stump}, /*features=*/2, /*intercept=*/1};
  const Explanation why = PreparedShap::path_dependent(model).explain(Eigen::RowVector2d{7, 0});

  const double mean_leaf = (3 * 10 + 1 * 30) / 4.0;
  CHECK_THAT(why.baseline, WithinAbs(1 + mean_leaf, 1e-5));
  CHECK_THAT(why.values(0, 0), WithinAbs(30 - mean_leaf, 1e-5));
  CHECK(why.values(0, 1) == 0);
}

TEST_CASE("an aggregator of one's own builds the estimate that the library's does") {
  const auto town = study::simulate({.households = 12, .seed = 1});
  const Querier grid{"grid operator"};
  const auto ica = Dealer{}.approve(grid, {.budget = Epsilon{6}});
  const auto query = grid.ask(ica, Drivers{.epsilon = Epsilon{4}});

  ZonalAggregator library{town.categories, query};
  std::vector<MeanAggregator> halves(2, {town.categories, query});
  for (const auto& home : town.homes) {
    PrivateDataBox box{Readings{town.categories, home.kwh}, LinearShap{}, LocalSummarizer{},
                       IcaAccountant{Epsilon{6}, MemoryLedger{}}};
    box.accept(ica);
    const auto release = *box.answer(query);
    halves[library.households() % 2].add(release);
    library.add(release);
  }
  const std::vector<std::int64_t> sums = library.sums();
  halves[0].merge(std::move(halves[1]));
  const ZoneEstimate own = std::move(halves[0]).finish();
  const ZoneEstimate expected = std::move(library).finish();

  // Laplace noise of scale b has a deviation of b√2, and b is the sensitivity over epsilon.
  const double scale = static_cast<double>(BoundedVector::sensitivity) / grid_steps / 4;
  CHECK_THAT(own.noise.deviation(), WithinRel(scale * std::sqrt(2.0 / 12), 1e-3));
  CHECK_THAT(own.steps.at(0), WithinRel(static_cast<double>(sums.at(0)) / 12));
  CHECK(own.mean == expected.mean);
  CHECK(own.half_width == expected.half_width);
  CHECK(own.epsilons == expected.epsilons);
  CHECK(*own.members == *expected.members);
  CHECK(own.answered == expected.answered);
}
