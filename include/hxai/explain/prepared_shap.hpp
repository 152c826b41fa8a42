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
#include <hxai/explain/kernel/interventional.hpp>
#include <hxai/explain/kernel/path_dependent.hpp>

namespace hxai {

struct ShapOptions {
  std::optional<Players> players{};  ///< By default, one for each column.
  unsigned threads = 1;              ///< 0 means one for each core. Results do not depend on it.
  InstructionSet instructions = best_instruction_set();
  /// Gives a column for each ordered pair of players: that of a and b is a * players + b.
  bool interactions = false;
};

/// By column of the values, over some rows.
struct ShapSummary {
  Eigen::VectorXd mean;
  Eigen::VectorXd mean_absolute;
};

/// Exact TreeSHAP of one model, ready for any rows. It is const, so threads may share it.
class PreparedShap {
 public:
  static constexpr Eigen::Index max_interacting_players = 1024;

  /// An absent player follows the training data's cover down each tree.
  static PreparedShap path_dependent(const Ensemble& model, const ShapOptions& options = {}) {
    return PreparedShap{std::make_shared<const kernel::PathDependent>(game_of(model, options))};
  }

  /// An absent player takes its values from the background. Every row of it counts.
  template <class Derived>
  static PreparedShap interventional(const Ensemble& model,
                                     const Eigen::DenseBase<Derived>& background,
                                     const ShapOptions& options = {}) {
    model.check_columns(background.cols());
    return against(game_of(model, options), background.rows(), reader_of(background));
  }

  /// Of an explanation's values.
  Eigen::Index columns() const {
    return game().players.count() * (game().has_pairs ? game().players.count() : 1);
  }
  bool has_interactions() const { return game().has_pairs; }

  template <class Derived>
  Explanation explain(const Eigen::DenseBase<Derived>& rows) const {
    game().model.check_columns(rows.cols());
    return explain_rows(rows.rows(), reader_of(rows));
  }

  /// Calls `visit(explanation)` for one run of rows after another, and holds only that run's
  /// values.
  template <class Derived, class Visit>
  void explain_in_parts(const Eigen::DenseBase<Derived>& rows, const Visit& visit) const {
    game().model.check_columns(rows.cols());
    const Eigen::Index part = std::clamp<Eigen::Index>(most_values / columns(), 1, 8192);
    for (Eigen::Index first = 0; first < rows.rows(); first += part) {
      visit(explain(rows.middleRows(first, std::min(part, rows.rows() - first))));
    }
  }

  template <class Derived>
  ShapSummary summarize(const Eigen::DenseBase<Derived>& rows) const {
    ShapSummary summary{Eigen::VectorXd::Zero(columns()), Eigen::VectorXd::Zero(columns())};
    const auto count = static_cast<double>(rows.rows());
    explain_in_parts(rows, [&](const auto& part) {
      summary.mean += part.values.colwise().sum().transpose() / count;
      summary.mean_absolute += part.values.cwiseAbs().colwise().sum().transpose() / count;
    });
    return summary;
  }

 private:
  /// In a block or a part, so that each stays within a few megabytes.
  static constexpr Eigen::Index most_values = 1 << 20;

  using ReadRows = std::function<Eigen::MatrixXd(Eigen::Index first, Eigen::Index count)>;

  explicit PreparedShap(std::shared_ptr<const kernel::Method> method)
      : method_{std::move(method)} {}

  const kernel::Game& game() const { return method_->game; }

  template <class Derived>
  static ReadRows reader_of(const Eigen::DenseBase<Derived>& rows) {
    return [&rows](Eigen::Index first, Eigen::Index count) -> Eigen::MatrixXd {
      return rows.middleRows(first, count).template cast<double>();
    };
  }

  static kernel::Game game_of(const Ensemble& model, const ShapOptions& options) {
    Players players =
        options.players ? *options.players : Players::one_per_column(model.features());
    model.check_columns(players.columns());
    if (options.instructions > best_instruction_set())
      throw InputError{"this processor lacks " + to_string(options.instructions)};
    if (options.interactions && players.count() > max_interacting_players) {
      throw InputError{concat("interactions take at most ", max_interacting_players,
                              " players, not ", players.count(), "; group the features")};
    }
    return {model, std::move(players), options.interactions, options.instructions, options.threads};
  }

  /// The most rows in a block.
  static Eigen::Index room_in(const kernel::Game& game) {
    constexpr Eigen::Index lanes = kernel::max_lanes;
    return lanes * std::max<Eigen::Index>(
                       most_values / (game.model.features() + game.players.count()) / lanes, 1);
  }

  static PreparedShap against(const kernel::Game& game, Eigen::Index rows, const ReadRows& read) {
    if (rows == 0) throw InputError{"the background has no rows"};
    const auto size = std::min<Eigen::Index>(kernel::Interventional::max_block, room_in(game));
    std::vector<kernel::Block> blocks;
    for (Eigen::Index first = 0; first < rows; first += size)
      blocks.emplace_back(read(first, std::min(size, rows - first)), game.model.inputs());
    return PreparedShap{std::make_shared<const kernel::Interventional>(
        game, std::move(blocks), static_cast<std::size_t>(rows))};
  }

  Explanation explain_rows(Eigen::Index rows, const ReadRows& read) const {
    Eigen::MatrixXd values = Eigen::MatrixXd::Zero(rows, columns());
    const auto count = static_cast<std::size_t>(rows);
    const auto room = static_cast<std::size_t>(room_in(game()));
    const auto sweep = [&](std::size_t most, const kernel::AddBlock& add) {
      const std::size_t size = std::clamp<std::size_t>(most, 1, room);
      parallel_for((count + size - 1) / size, {game().threads}, [&](std::size_t index) {
        const auto first = static_cast<Eigen::Index>(index * size);
        const kernel::Block block{
            read(first, std::min(static_cast<Eigen::Index>(size), rows - first)),
            game().model.inputs()};
        kernel::Sums sums{values, first, block.rows(),
                          static_cast<std::size_t>(game().players.count()), game().has_pairs};
        add(block, sums);
        sums.finish();
      });
    };
    const double baseline = game().model.intercept() + method_->add({count, room, sweep});
    if (game().has_pairs) kernel::share_pairs(values, game().players.count());
    return {std::move(values), baseline, game().model.link()};
  }

  std::shared_ptr<const kernel::Method> method_;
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
