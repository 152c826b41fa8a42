#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <Eigen/Core>

#include <hxai/explain/explainer.hpp>
#include <hxai/query/layout.hpp>

namespace hxai {

/// Throws unless it explains that dataset, and in the target's own unit if that is needed.
inline void check_explanation(const Explanation& explanation, const Dataset& data,
                              bool needs_unit) {
  if (needs_unit && explanation.link != Link::identity) {
    throw std::runtime_error{"the explanation is in " + to_string(explanation.link) +
                             " units, not kW or money"};
  }
  if (explanation.values.rows() != data.target.size() ||
      explanation.values.cols() != data.players.count()) {
    throw std::runtime_error{"the explanation does not have a value for each row and player"};
  }
}

/// A household as a question sees it. It is explained when SHAP values are first asked for.
class Explained {
 public:
  Explained(Dataset data, std::function<Explanation(const Dataset&)> explain, const Layout& layout)
      : data_{std::move(data)}, explain_{std::move(explain)}, layout_{&layout} {}

  const Dataset& data() const { return data_; }

  /// A player's SHAP value in each row.
  Eigen::VectorXd shap(std::string_view player) const {
    if (!explanation_) explanation_ = explain_(data_);
    return explanation_->values.col(data_.player(player));
  }

  /// For a question by player: a statistic of each one's SHAP values, summed by label.
  Eigen::VectorXd by_label(const std::function<double(const Eigen::VectorXd&)>& statistic) const {
    Eigen::VectorXd sums =
        Eigen::VectorXd::Zero(static_cast<Eigen::Index>(layout_->bound().inputs()));
    for (const auto& [player, label] : layout_->players())
      sums[static_cast<Eigen::Index>(label)] += statistic(shap(player));
    return sums;
  }

 private:
  Dataset data_;
  std::function<Explanation(const Dataset&)> explain_;
  const Layout* layout_;
  mutable std::optional<Explanation> explanation_;
};

}  // namespace hxai
