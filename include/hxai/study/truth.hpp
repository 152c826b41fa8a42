#pragma once

// What a simulated town would answer if its homes knew the laws that they follow.

#include <chrono>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/study/oracle.hpp>
#include <hxai/study/town.hpp>

namespace hxai::study {

/// An explainer of one home's causes that fits nothing. A cause's value is what the load is, less
/// what it would be at that same hour with the cause as in the reference. The rest is routine.
class TrueCauses {
 public:
  /// Of one category, or else of the total.
  TrueCauses(const Town& town, std::size_t index, std::string category = {})
      : home_{town.homes[index]},
        start_{as_date(town.conditions().period.from())},
        category_{std::move(category)} {}

  Explanation explain(const Dataset& data) const {
    const RowRange reference = data.reference();
    Explanation truth{Eigen::MatrixXd::Zero(data.target.size(), data.players.count()),
                      reference.of(data.target).mean()};
    for (const auto& [category, cause, kw] : home_.responses) {
      if (!category_.empty() && category != category_) continue;
      Eigen::RowVector2d usual = Eigen::RowVector2d::Zero();
      for (Eigen::Index row = reference.first; row < reference.first + reference.count; ++row)
        usual += kw.row(hour_of(data, row)) / static_cast<double>(reference.count);
      auto values = truth.values.col(data.player(cause));
      for (Eigen::Index row = 0; row < values.size(); ++row) {
        const Eigen::Index hour = hour_of(data, row);
        const int state = home_.is_in[static_cast<std::size_t>(hour)] ? 1 : 0;
        values[row] += kw(hour, state) - usual[state];
      }
    }
    for (auto player : truth.values.colwise()) player.array() -= reference.of(player).mean();
    truth.values.col(data.player("routine")) = truth.rest_of(data.target);
    return truth;
  }

 private:
  Eigen::Index hour_of(const Dataset& data, Eigen::Index row) const {
    return static_cast<Eigen::Index>((data.times.instants[static_cast<std::size_t>(row)] - start_) /
                                     std::chrono::hours{1});
  }

  Home home_;
  Instant start_;
  std::string category_;
};

/// The true mean answer to any question under the causes model, with no cap.
inline Eigen::VectorXd true_answer(const Town& town, const Query& query,
                                   const Workers& workers = {}) {
  const auto* causes = query.scope().model.as<Causes>();
  if (causes == nullptr)
    throw InputError{"only the causes model has a truth apart from the readings"};
  const Layout layout{town.categories, query};
  std::vector<Statistic> statistics(town.size());
  parallel_for(town.size(), workers, [&](std::size_t index) {
    statistics[index] =
        statistic_of(town[index], TrueCauses{town, index, causes->category}, query, layout);
  });
  const Oracle oracle = bound_all(town.categories, layout, std::move(statistics));
  return oracle.mean + oracle.cut_off;
}

}  // namespace hxai::study
