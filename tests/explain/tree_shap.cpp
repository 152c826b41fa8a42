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

/// Splits on one feature at each level, with equal covers. A leaf counts its right turns.
Ensemble full_tree(int depth, double least = 0) {
  RegressionTree tree((std::size_t{2} << depth) - 1);
  for (std::int32_t at = 0; TreeNode & node : tree) {
    const auto turns = static_cast<unsigned>(++at);  // after a leading 1
    const int level = 31 - std::countl_zero(turns);
    node = {level,  0.5,   level < depth ? 2 * at - 1 : -1,
            2 * at, false, least + std::popcount(turns) - 1,
            1};
  }
  return {{tree}, depth};
}

/// One game of a seeded model, and the worth of each coalition.
struct SeededGame {
  SeededGame(std::uint64_t seed, bool against_background)
      : dice{seed, 0},
        features{seed % 10 == 9 ? 11 : 1 + roll(dice, 9)},
        model{random_ensemble(dice, features, features == 11 ? 13 : 1 + roll(dice, 10))},
        rows{random_rows(dice, seed % 3 == 0 ? 1 : 2 + roll(dice, 70), features)},
        background{random_rows(dice, against_background ? 1 + roll(dice, 8) : 0, features)},
        row{roll(dice, rows.rows())} {
    if (seed % 4 == 1) {
      std::vector<Eigen::Index> groups(static_cast<std::size_t>(features));
      for (auto& group : groups) group = roll(dice, 8);
      players = {groups, 8};
    }
    for (unsigned coalition = 0; coalition < 1U << players.count(); ++coalition) {
      double by_cover = model.intercept();
      for (const auto& tree : model.trees())
        by_cover += against_background ? 0 : path_worth(tree, rows.row(row), players, coalition);
      worths.push_back(against_background ? interventional_worth(model, rows.row(row), background,
                                                                 players, coalition)
                                          : by_cover);
    }
  }

  /// Copies of the background leave the game as it is, but make tables the cheaper way.
  void check(const ShapOptions& options, int copies) const {
    const auto worth = [&](unsigned coalition) { return worths[coalition]; };
    const Eigen::MatrixXd expected =
        options.interactions ? interactions_by_enumeration(players.count(), worth)
                             : Eigen::MatrixXd{shapley_by_enumeration(players.count(), worth)};
    const auto found = (background.rows() > 0 ? PreparedShap::interventional(
                                                    model, background.replicate(copies, 1), options)
                                              : PreparedShap::path_dependent(model, options))
                           .explain(rows);
    CHECK_THAT(found.baseline, WithinAbs(worth(0), 1e-9));
    CHECK((found.values.row(row).transpose() - expected.reshaped()).norm() < 1e-5);
    CHECK(((found.values.rowwise().sum() - model.predict(rows)).array() + found.baseline)
              .abs()
              .maxCoeff() < 1e-5);
  }

  study::Dice dice;
  int features;
  Ensemble model;
  Eigen::MatrixXd rows;
  Eigen::MatrixXd background;
  Eigen::Index row;
  Players players = Players::one_per_column(features);
  std::vector<double> worths;
};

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

TEST_CASE("both kinds of values and interactions equal enumeration, on every instruction set") {
  const bool interventional = GENERATE(true, false);
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    const SeededGame game{seed, interventional};
    for (const bool interactions : {false, true}) {
      for (const auto set : instruction_sets()) {
        CAPTURE(seed, interventional, interactions, to_string(set));
        game.check({game.players, 1, set, interactions}, set == InstructionSet::portable ? 1 : 100);
      }
    }
  }
}

TEST_CASE("few rows get walks, and many get tables") {
  const auto model = full_tree(10);
  const auto players = Players::one_per_column(10);
  kernel::Path path{players};
  const kernel::WideTree tree{model.trees()[0], {}, path};
  CHECK_FALSE(tree.has(tree.tabled(1, 1000, false), 0));
  CHECK_FALSE(tree.has(~tree.tabled(100, 1000, false), 0));
}

TEST_CASE("a row has the same values from its own walk as from tables") {
  study::Dice dice{3, 0};
  const auto model = random_ensemble(dice, 30, 14);
  const auto rows = random_rows(dice, 400, 30);
  const auto shap = PreparedShap::interventional(model, rows);
  const Eigen::MatrixXd together = shap.explain(rows).values;
  REQUIRE(together.row(7).norm() > 1);
  CHECK((shap.explain(rows.row(7)).values - together.row(7)).norm() < 1e-9);
}

TEST_CASE("rounding grows neither with the leaves of a tree nor with their common level") {
  const int depth = GENERATE(5, 17);
  const auto model = full_tree(depth, 1e6);
  const auto ones = Eigen::RowVectorXd::Ones(depth);
  const auto is_all = [](const Explanation& found, double value) {
    return (found.values.array() - value).abs().maxCoeff() < 2e-6;
  };
  CHECK(is_all(PreparedShap::interventional(model, 0 * ones).explain(ones), 1));
  for (const auto set : instruction_sets())
    CHECK(is_all(PreparedShap::path_dependent(model, {.instructions = set}).explain(ones), 0.5));
}

TEST_CASE("a background of several blocks counts whole") {
  const int depth = GENERATE(3, 7);
  Eigen::MatrixXf background = Eigen::MatrixXf::Zero(10'000, depth);
  background.bottomRows(1000).setOnes();
  const auto found = PreparedShap::interventional(full_tree(depth), background)
                         .explain(Eigen::MatrixXf::Ones(20, depth));
  CHECK(found.values.isApproxToConstant(0.9, 1e-6));
  CHECK_THAT(found.baseline, WithinAbs(0.1 * depth, 1e-9));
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
  CHECK(PreparedShap::interventional(model, rows).explain(rows.topRows(0)).values.rows() == 0);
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
      2 * kernel::batch_bytes / kernel::TableTree::bytes_for(one.trees()[0], 6);
  const auto ones = Eigen::RowVectorXd::Ones(6);
  const Eigen::MatrixXd background = Eigen::Vector2d{0, 1} * ones;
  const auto found =
      PreparedShap::interventional({std::vector(copies, one.trees()[0]), 6}, background)
          .explain(ones);
  CHECK_THAT(found.baseline, WithinRel(static_cast<double>(copies) / 2, 1e-9));
  CHECK(found.values.isApproxToConstant(static_cast<double>(copies) / 12, 1e-6));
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

TEST_CASE("interactions on a long path are exact") {
  constexpr int length = 40;
  const auto ones = Eigen::RowVectorXd::Ones(length);
  const auto model = conjunction(length);
  const ShapOptions pairs{.interactions = true};
  CHECK_THAT(PreparedShap::path_dependent(model, pairs).explain(ones).values(0, 3 * length + 37),
             WithinRel(0.1 * (1 - std::pow(0.9, length - 1)) / (length - 1) / 2, 1e-5));
  CHECK_THAT(PreparedShap::interventional(model, 0 * ones, pairs).explain(ones).values(0, 37),
             WithinRel(0.5 / (length - 1), 1e-9));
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
  CHECK_THROWS_WITH(PreparedShap::path_dependent({{}, 1025}, {.interactions = true}),
                    mentions("at most 1024 players"));
}
