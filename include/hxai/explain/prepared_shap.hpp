#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/parallel.hpp>
#include <hxai/explain/kernel/walk.hpp>

namespace hxai {

struct ShapOptions {
  std::optional<Players> players{};  ///< By default, one for each column.
  unsigned threads = 1;              ///< 0 means one for each core. Results do not depend on it.
  InstructionSet instructions = best_instruction_set();
};

/// By player, over some rows.
struct ShapSummary {
  Eigen::VectorXd mean;
  Eigen::VectorXd mean_absolute;
};

/// Exact TreeSHAP of one model, ready for any rows. It is const, so threads may share it.
class PreparedShap {
 public:
  /// Tables beyond this many bytes are not kept, but built again for each call.
  static constexpr std::size_t table_budget = std::size_t{24} << 20;

  /// An absent player follows the training data's cover down each tree.
  static PreparedShap path_dependent(const Ensemble& model, const ShapOptions& options = {}) {
    const auto lacks_cover = [](const RegressionTree& tree) {
      return !tree.front().is_leaf() && tree.front().cover == 0;
    };
    if (std::ranges::any_of(model.trees(), lacks_cover))
      throw InputError{"path-dependent SHAP needs covers, and a tree has none"};
    return {model, kernel::path_dependent_walk, {}, options};
  }

  /// An absent player takes its values from the background. Every row of it counts.
  template <class Derived>
  static PreparedShap interventional(const Ensemble& model,
                                     const Eigen::DenseBase<Derived>& background,
                                     const ShapOptions& options = {}) {
    model.check_columns(background.cols());
    if (background.rows() == 0) throw InputError{"the background has no rows"};

    std::vector<kernel::Block> blocks;
    for (Eigen::Index first = 0; first < background.rows(); first += max_block) {
      blocks.emplace_back(
          background.middleRows(first, std::min(max_block, background.rows() - first)), 0);
    }
    return {model, kernel::interventional_walk, std::move(blocks), options};
  }

  template <class Derived>
  Explanation explain(const Eigen::DenseBase<Derived>& rows) const {
    model_.check_columns(rows.cols());
    return explain_blocks(rows.rows(), [&](Eigen::Index first, Eigen::Index count) {
      return kernel::Block{rows.middleRows(first, count), players()};
    });
  }

  /// Calls `visit(explanation)` for one run of rows after another, and holds only that run's
  /// values.
  template <class Derived, class Visit>
  void explain_in_parts(const Eigen::DenseBase<Derived>& rows, const Visit& visit) const {
    model_.check_columns(rows.cols());
    const Eigen::Index part = std::clamp<Eigen::Index>((1 << 20) / players(), 16, 8192);
    for (Eigen::Index first = 0; first < rows.rows(); first += part) {
      visit(explain(rows.middleRows(first, std::min(part, rows.rows() - first))));
    }
  }

  template <class Derived>
  ShapSummary summarize(const Eigen::DenseBase<Derived>& rows) const {
    ShapSummary summary{Eigen::VectorXd::Zero(players()), Eigen::VectorXd::Zero(players())};
    const auto count = static_cast<double>(rows.rows());
    explain_in_parts(rows, [&](const auto& part) {
      summary.mean += part.values.colwise().sum().transpose() / count;
      summary.mean_absolute += part.values.cwiseAbs().colwise().sum().transpose() / count;
    });
    return summary;
  }

 private:
  static constexpr Eigen::Index max_block = 512;

  using MakeWalk = kernel::Walk (*)(const kernel::Shape&, const kernel::Game&);
  using Batch = std::vector<kernel::Shape>;

  PreparedShap(Ensemble model, MakeWalk make_walk, std::vector<kernel::Block> background,
               const ShapOptions& options)
      : model_{std::move(model)},
        make_walk_{make_walk},
        threads_{options.threads},
        game_{std::make_shared<const kernel::Game>(kernel::Game{
            options.players ? *options.players : Players::one_per_column(model_.features()),
            options.instructions, std::move(background)})} {
    model_.check_columns(game_->players.columns());
    if (game_->set > best_instruction_set())
      throw InputError{"this processor lacks " + to_string(game_->set)};

    std::vector<kernel::Shape> shapes(model_.trees().size());
    parallel_for(shapes.size(), {threads_},
                 [&](std::size_t index) { shapes[index] = shape_of(model_.trees()[index]); });
    for (std::size_t bytes = 0; const auto& shape : shapes) {
      bytes += shape.table_bytes;
      if (bytes > table_budget) {
        batches_.emplace_back();
        bytes = shape.table_bytes;
      }
      batches_.back().push_back(shape);
    }
    kept_ = prepare(batches_.front());
  }

  Eigen::Index players() const { return game_->players.count(); }

  kernel::Shape shape_of(const RegressionTree& tree) const {
    std::vector<Eigen::Index> path;
    const std::size_t width = kernel::width_of(tree, game_->players, path);
    const std::size_t bytes =
        width <= kernel::max_bits ? kernel::TableTree::bytes_for(tree, width) : 0;
    return {&tree, width, bytes <= table_budget / 4 ? bytes : 0};
  }

  std::vector<kernel::Walk> prepare(const Batch& batch) const {
    std::vector<kernel::Walk> walks(batch.size());
    parallel_for(batch.size(), {threads_},
                 [&](std::size_t index) { walks[index] = make_walk_(batch[index], *game_); });
    return walks;
  }

  using BlockAt = std::function<kernel::Block(Eigen::Index first, Eigen::Index count)>;

  Explanation explain_blocks(Eigen::Index rows, const BlockAt& block_at) const {
    Explanation explanation{Eigen::MatrixXd::Zero(rows, players()), model_.intercept(),
                            model_.link()};
    // Small enough for wide models to stay within a few megabytes, and for every thread to get one.
    const Eigen::Index share = rows / static_cast<Eigen::Index>(Workers{threads_}.count());
    const Eigen::Index size =
        16 * std::clamp<Eigen::Index>(
                 std::min(share + 15, (1 << 20) / (model_.features() + players())) / 16, 1,
                 max_block / 16);
    const auto add = [&](const std::vector<kernel::Walk>& trees) {
      for (const auto& walk : trees) explanation.baseline += walk.baseline;
      parallel_for(static_cast<std::size_t>((rows + size - 1) / size), {threads_},
                   [&](std::size_t index) {
                     const auto first = static_cast<Eigen::Index>(index) * size;
                     add_trees(trees, block_at(first, std::min(size, rows - first)),
                               explanation.values, first);
                   });
    };
    add(kept_);
    for (std::size_t batch = 1; batch < batches_.size(); ++batch) add(prepare(batches_[batch]));
    return explanation;
  }

  static void add_trees(const std::vector<kernel::Walk>& trees, const kernel::Block& block,
                        Eigen::MatrixXd& values, Eigen::Index first) {
    std::size_t columns = 0;
    for (const auto& walk : trees) columns = std::max(columns, walk.pattern_columns);
    const kernel::Columns<kernel::Pattern> patterns{block.rows, columns};

    std::size_t nodes = 0;
    for (const auto& walk : trees) {
      if (walk.add) walk.add(block, patterns);
      // Sums move into doubles often enough that rounding does not grow with the model.
      nodes += walk.nodes;
      if (nodes < 8192 && &walk != &trees.back()) continue;
      nodes = 0;
      for (Eigen::Index player = 0; player < values.cols(); ++player) {
        float* sums = block.sums[static_cast<std::size_t>(player)];
        double* total = &values(first, player);
        for (std::size_t row = 0; row < block.rows; ++row)
          total[row] += std::exchange(sums[row], 0);
      }
    }
  }

  Ensemble model_;
  MakeWalk make_walk_;
  unsigned threads_;
  std::shared_ptr<const kernel::Game> game_;
  std::vector<Batch> batches_ = std::vector<Batch>(1);
  std::vector<kernel::Walk> kept_;  ///< The first batch.
};

/// An Explainer for a tree model that a household already has. Its features are the dataset's
/// columns.
struct OwnTrees {
  Ensemble model;

  Explanation explain(const Dataset& data) const {
    return PreparedShap::interventional(model, data.reference().of(data.features),
                                        {.players = data.players})
        .explain(data.features);
  }
};

static_assert(Explainer<OwnTrees>);

}  // namespace hxai
