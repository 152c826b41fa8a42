#include <hxai/explain/prepared_shap.hpp>

#include "support/catch.hpp"
#include "support/trees.hpp"

using namespace hxai;

namespace {

std::vector<InstructionSet> instruction_sets() {
  std::vector sets{InstructionSet::portable, InstructionSet::avx2, InstructionSet::avx512};
  std::erase_if(sets, [](auto set) { return set > best_instruction_set(); });
  return sets;
}

Ensemble stump() { return {{{{0, 5, 1, 2}, {.value = 0}, {.value = 10}}}, 1}; }

/// Gives 1 only if every feature is at least 1. Each step keeps 0.9 of the cover.
Ensemble conjunction(int features) {
  RegressionTree tree;
  double cover = 1;
  for (int feature = 0; feature < features; ++feature, cover *= 0.9) {
    tree.push_back({feature, 1, 2 * feature + 1, 2 * feature + 2, false, 0, cover});
    tree.push_back({.value = 0, .cover = 0.1 * cover});
  }
  tree.push_back({.value = 1, .cover = cover});
  return {{tree}, features};
}

/// So that a test run says which kernels it could not check.
void check_is_covered(InstructionSet set) {
  if (set > best_instruction_set()) {
    WARN("SKIPPED: this processor lacks " << set);
  } else {
    CHECK(has_item(instruction_sets(), set));
    CHECK(PreparedShap::path_dependent(conjunction(3), {.instructions = set})
              .explain(Eigen::RowVector3d::Ones())
              .values.isApproxToConstant((1 - 0.729) / 3, 1e-5));
  }
}

}  // namespace

TEST_CASE("the AVX2 kernels are among those tested") { check_is_covered(InstructionSet::avx2); }
TEST_CASE("the AVX-512 kernels are among those tested") {
  check_is_covered(InstructionSet::avx512);
}

TEST_CASE("both kinds of TreeSHAP equal enumeration of all coalitions, on every instruction set") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    study::Dice dice{seed, 0};
    const int features = 1 + roll(dice, 9);
    const auto model = random_ensemble(dice, features, 1 + roll(dice, 10));
    const auto rows = random_rows(dice, seed % 3 == 0 ? 1 : 2 + roll(dice, 70), features);
    const auto background = random_rows(dice, 1 + roll(dice, 8), features);
    auto players = Players::one_per_column(features);
    if (seed % 4 == 1) {
      std::vector<Eigen::Index> groups(static_cast<std::size_t>(features));
      for (auto& group : groups) group = roll(dice, 8);
      players = {groups, 8};
    }
    const Eigen::Index row = roll(dice, rows.rows());
    const auto by_background = [&](unsigned coalition) {
      return interventional_worth(model, rows.row(row), background, players, coalition);
    };
    const auto by_cover = [&](unsigned coalition) {
      double sum = model.intercept();
      for (const auto& tree : model.trees())
        sum += path_worth(tree, rows.row(row), players, coalition);
      return sum;
    };

    for (const bool interventional : {true, false}) {
      const auto worth = interventional ? std::function<double(unsigned)>{by_background} : by_cover;
      const auto expected = shapley_by_enumeration(players.count(), worth);
      for (const auto set : instruction_sets()) {
        CAPTURE(seed, interventional, to_string(set));
        const ShapOptions options{.players = players, .instructions = set};
        const auto found =
            (interventional ? PreparedShap::interventional(model, background, options)
                            : PreparedShap::path_dependent(model, options))
                .explain(rows);
        CHECK_THAT(found.baseline, WithinAbs(worth(0), 1e-9));
        CHECK((found.values.row(row).transpose() - expected).norm() < 1e-5);
        CHECK(((found.values.rowwise().sum() - model.predict(rows)).array() + found.baseline)
                  .abs()
                  .maxCoeff() < 2e-5);
      }
    }
  }
}

TEST_CASE("results depend neither on threads nor on the type and order of the rows") {
  study::Dice dice{1, 0};
  const auto model = random_ensemble(dice, 9, GENERATE(5, 9));
  const auto rows = random_rows(dice, 1300, 9);
  const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> floats =
      rows.cast<float>();
  CHECK(PreparedShap::path_dependent(model).explain(rows).values ==
        PreparedShap::path_dependent(model, {.threads = 5}).explain(floats).values);
  const auto alone = PreparedShap::interventional(model, rows.topRows(600)).explain(rows);
  CHECK(alone.values == PreparedShap::interventional(model, floats.topRows(600), {.threads = 5})
                            .explain(floats)
                            .values);
  CHECK_THAT(alone.baseline, WithinAbs(model.predict(rows.topRows(600)).mean(), 1e-9));
}

TEST_CASE("a summary equals the mean of every row's values") {
  study::Dice dice{2, 0};
  const auto shap = PreparedShap::path_dependent(random_ensemble(dice, 3, 4));
  const auto rows = random_rows(dice, 9000, 3);
  const auto summary = shap.summarize(rows);
  CHECK(summary.mean.isApprox(shap.explain(rows).values.colwise().mean().transpose()));
  CHECK(summary.mean_absolute.isApprox(
      shap.explain(rows).values.cwiseAbs().colwise().mean().transpose()));
}

TEST_CASE("a model whose tables pass the budget is explained in batches") {
  const auto one = conjunction(6);
  const std::size_t copies =
      2 * PreparedShap::table_budget / kernel::TableTree::bytes_for(one.trees()[0], 6);
  const auto found = PreparedShap::path_dependent({std::vector(copies, one.trees()[0]), 6})
                         .explain(Eigen::RowVectorXd::Ones(6));
  CHECK_THAT(found.baseline, WithinRel(static_cast<double>(copies) * std::pow(0.9, 6), 1e-9));
  CHECK(found.values.isApproxToConstant(static_cast<double>(copies) * (1 - std::pow(0.9, 6)) / 6,
                                        1e-5));
}

TEST_CASE("a long path is exact") {
  const int length = GENERATE(7, 32, 100, 500);
  const auto ones = Eigen::RowVectorXd::Ones(length);
  for (const auto set : instruction_sets()) {
    const auto found =
        PreparedShap::path_dependent(conjunction(length), {.instructions = set}).explain(ones);
    CHECK(found.values.isApproxToConstant((1 - std::pow(0.9, length)) / length, 1e-4));
  }
  CHECK(PreparedShap::interventional(conjunction(length), 0 * ones)
            .explain(ones)
            .values.isApproxToConstant(1.0 / length, 1e-6));
}

TEST_CASE("the background is never subsampled") {
  Eigen::VectorXf background = Eigen::VectorXf::Zero(101);
  background[57] = 9;
  CHECK_THAT(PreparedShap::interventional(stump(), background).explain(background).baseline,
             WithinAbs(10.0 / 101, 1e-12));
}

TEST_CASE("a group of columns is one player") {
  const auto shap = PreparedShap::interventional(conjunction(3), Eigen::RowVector3d::Zero(),
                                                 {.players = Players{{0, 0, 1}, 2}});
  CHECK(shap.explain(Eigen::RowVector3f::Ones()).values.isApproxToConstant(0.5, 1e-6));
}

TEST_CASE("a branch with no cover gives zeros, not NaN") {
  const RegressionTree tree{{.feature = 0, .threshold = 5, .left = 1, .right = 2, .cover = 2},
                            {.cover = 2},
                            {1, 5, 3, 4},
                            {.value = 10},
                            {.value = 20}};
  CHECK(PreparedShap::path_dependent({{tree}, 2})
            .explain(Eigen::RowVector2d::Zero())
            .values.isZero());
}

TEST_CASE("broken trees and wrong shapes are refused") {
  CHECK_THROWS_WITH((Ensemble{{{{0, 1, 0, 0}}}, 1}), mentions("reached twice"));
  CHECK_THROWS_WITH((Ensemble{{{{0, 1, 1, 7}, {}}}, 1}), mentions("node 7"));
  CHECK_THROWS_WITH((Ensemble{{{{3, 1, 1, 2}, {}, {}}}, 1}), mentions("feature 3"));
  CHECK_THROWS_WITH(conjunction(600), mentions("512 deep"));
  CHECK_THROWS_WITH(stump().predict(Eigen::Matrix2d::Zero()), mentions("1 features, not 2"));
  CHECK_THROWS_WITH(PreparedShap::interventional(stump(), Eigen::VectorXd(0)),
                    mentions("background"));
  CHECK_THROWS_WITH(PreparedShap::path_dependent(stump()), mentions("covers"));
}
