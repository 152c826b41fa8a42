#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/error.hpp>
#include <hxai/core/row_starts.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

/// Which Shapley player each feature column belongs to. A player's columns join a coalition or
/// stay out of it together.
class Players {
 public:
  Players(std::vector<Eigen::Index> player_of_column, Eigen::Index count)
      : player_of_column_{std::move(player_of_column)}, count_{count} {
    if (count < 1) throw InputError{"there must be a player"};
    for (const auto player : player_of_column_) {
      if (player < 0 || player >= count) {
        throw InputError{concat("player ", player, " is not among the ", count, " players")};
      }
    }
  }

  static Players one_per_column(Eigen::Index columns) {
    std::vector<Eigen::Index> players(static_cast<std::size_t>(columns));
    std::iota(players.begin(), players.end(), 0);
    return {std::move(players), columns};
  }

  Eigen::Index count() const { return count_; }
  Eigen::Index columns() const { return std::ssize(player_of_column_); }
  bool has_column(Eigen::Index player) const { return has_item(player_of_column_, player); }
  Eigen::Index of(Eigen::Index column) const {
    return player_of_column_.at(static_cast<std::size_t>(column));
  }

 private:
  std::vector<Eigen::Index> player_of_column_;
  Eigen::Index count_;
};

/// A part of a target that is arithmetic: the sum of some columns, times another if there is one.
struct KnownSum {
  std::vector<Eigen::Index> terms{};
  std::optional<Eigen::Index> factor{};
};

/// A part of a target that least squares fits: a line in one column, or straight pieces that meet
/// at its quantiles. All of it is that column's player's.
struct Curve {
  Eigen::Index column;
  int pieces = 1;                    ///< With none it is a level.
  std::optional<Eigen::Index> by{};  ///< There is one for each stretch of this column, from 0 up.
  double width = 1;                  ///< Of such a stretch.
};

/// What a household's model learns from, a row an interval.
struct Dataset {
  Eigen::MatrixXd features;
  Eigen::VectorXd target;
  Players players;
  KnownSum known{};  ///< What needs no learning.
  RowStarts times{};
  std::vector<std::string> names{};  ///< Of the players.
  std::vector<Curve> curves{};  ///< What is fitted after the known sum, and before anything else.
  /// The fewest rows in a leaf of a tree that learns what is left. With none, it is left
  /// unexplained.
  std::optional<int> least_leaf_rows = 1;

  /// Where a query has a reference apart from its period, the rows of each. They may overlap.
  struct Periods {
    RowRange reference;
    RowRange asked;
  };
  std::optional<Periods> periods{};

  /// The rows to fit on, which are also the background.
  RowRange reference() const { return periods ? periods->reference : RowRange{0, features.rows()}; }

  /// Its column in an explanation. Throws InputError if there is none of that name.
  Eigen::Index player(std::string_view name) const {
    return static_cast<Eigen::Index>(position_of("player", names, name));
  }

  /// The first of that player's features.
  Eigen::VectorXd feature_of(std::string_view name) const {
    const Eigen::Index wanted = player(name);
    Eigen::Index column = 0;
    while (players.of(column) != wanted) ++column;
    return features.col(column);
  }
};

/// How a model's sum relates to its target. Under any link but the identity, values are not in kW.
/// `other` is for a score such as a class's, which only the model's own library makes a prediction.
enum class Link : std::uint8_t { identity, log, logit, other };
constexpr std::array<std::string_view, 4> names_of(Link /*tag*/) {
  return {"target", "log", "log-odds", "raw score"};
}

/// Noise-free and private. A row's values add up to its prediction minus the baseline.
struct Explanation {
  Eigen::MatrixXd values;  ///< A row for each row explained, a column for each player.
  double baseline = 0;
  Link link = Link::identity;

  /// What it leaves of a target, in each row.
  Eigen::VectorXd rest_of(const Eigen::VectorXd& target) const {
    return (target - values.rowwise().sum()).array() - baseline;
  }
};

/// Explains every row of a household's dataset. Privacy never depends on what it returns.
template <class E>
concept Explainer = std::movable<E> && requires(const E& explainer, const Dataset& data) {
  { explainer.explain(data) } -> std::same_as<Explanation>;
};

}  // namespace hxai
