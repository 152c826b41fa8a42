#pragma once
// Figures that the pages of `study` and `paper` share.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <hxai/page/line_chart.hpp>
#include <hxai/page/row_charts.hpp>
#include <hxai/study/leakage.hpp>
#include <hxai/study/targeting.hpp>

namespace cli {

using namespace hxai::page;

inline Axis epsilon_axis(const std::vector<Line>& lines) {
  const auto [least, most] = std::ranges::minmax(lines.front().points, {}, &Line::Point::x);
  return Axis::logarithmic("epsilon (log scale)", least.x, most.x);
}

/// A line for each method, through anything with the three scores.
class AccuracyCurves {
 public:
  template <class Scores>
  void add(const std::string& method, hxai::Epsilon epsilon, const Scores& scores) {
    add(cosine_, method, epsilon, scores.cosine);
    add(spearman_, method, epsilon, scores.spearman);
    add(mae_, method, epsilon, scores.mae);
  }

  Html figures(const std::string& unit) const {
    const Axis across = epsilon_axis(cosine_);
    const auto up_to_one = [&](const char* title, const std::vector<Line>& lines) {
      return line_chart(across, Axis::linear(title, std::max(-1.0, range_of(lines).first), 1),
                        lines);
    };
    const auto [low, high] = range_of(mae_);
    const Axis error = Axis::logarithmic("mean absolute error, " + unit + " (log scale)",
                                         std::max(low, high / 1e6), high);
    return side_by_side(figure("Direction", up_to_one("cosine; 1 is best", cosine_)) +
                        figure("Order", up_to_one("Spearman correlation; 1 is best", spearman_)) +
                        figure("Error", line_chart(across, error, mae_)));
  }

 private:
  static void add(std::vector<Line>& lines, const std::string& method, hxai::Epsilon epsilon,
                  const hxai::study::Score& score) {
    auto line = std::ranges::find(lines, method, &Line::name);
    if (line == lines.end()) line = lines.insert(line, {method});
    line->points.push_back({epsilon.value(), score.mean(), score.mean() - score.deviation(),
                            score.mean() + score.deviation()});
    std::ranges::sort(line->points, {}, &Line::Point::x);
  }

  std::vector<Line> cosine_;
  std::vector<Line> spearman_;
  std::vector<Line> mae_;
};

/// The labels with the largest true values, which the other figures follow.
class Leaders {
 public:
  Leaders(const std::vector<std::string>& labels, const Eigen::VectorXd& truth, Eigen::Index most)
      : leaders_(static_cast<std::size_t>(std::min(most, truth.size()))) {
    for (Eigen::Index label = 0; const auto place : hxai::study::places(truth)) {
      if (place < most)
        leaders_[static_cast<std::size_t>(place)] = {labels[static_cast<std::size_t>(label)],
                                                     label};
      ++label;
    }
  }

  Html bars(const std::string& caption, const std::string& unit,
            const Eigen::VectorXd& values) const {
    std::vector<Bar> bars;
    bars.reserve(leaders_.size());
    for (const auto& [name, label] : leaders_)
      bars.push_back({name, fmt::format("{:.3g}", values[label]), values[label]});
    return figure(caption, bar_chart(unit, bars));
  }

  /// From each label's mean place at each epsilon.
  Html rank_flow(const std::string& caption,
                 std::vector<std::pair<hxai::Epsilon, Eigen::VectorXd>> places) const {
    std::ranges::sort(places, {}, [](const auto& at) { return at.first; });
    std::vector<Line> lines;
    for (const auto& [name, label] : leaders_) {
      Line& line = lines.emplace_back(name);
      for (const auto& [epsilon, mean] : places)
        line.points.push_back({epsilon.value(), mean[label]});
    }
    const int last = static_cast<int>(std::ceil(range_of(lines).second - 1e-9));
    return figure(caption, line_chart(epsilon_axis(lines),
                                      Axis::counting("mean place", std::max(last, 2), 1), lines));
  }

 private:
  std::vector<std::pair<std::string, Eigen::Index>> leaders_;
};

inline Html leakage_figure(const std::vector<hxai::study::Leakage>& leakages) {
  const auto queries = static_cast<int>(leakages.front().spent.size());
  const double budget = leakages.front().budget.value();
  std::vector<Line> lines{{"the budget, " + to_string(leakages.front().budget),
                           {{0, budget}, {1.0 * queries, budget}},
                           false}};
  for (const auto& leakage : leakages) {
    Line line{hxai::concat("epsilon ", leakage.cost, " a query: ",
                           leakage.denial ? hxai::concat(leakage.answered) : "all", " answered"),
              {{0, 0}}};
    for (double query = 0; const auto spent : leakage.spent)
      line.points.push_back({++query, spent.value()});
    lines.push_back(std::move(line));
  }
  return figure("What one household has given away, as it is asked again and again",
                line_chart(Axis::counting("queries asked", 0, queries),
                           Axis::linear("cumulative epsilon", 0, 1.1 * budget), lines));
}

inline Html intervention_figures(const hxai::study::Targeting& targeting) {
  // The last private method, which comes before the three rivals.
  const auto& shown = targeting.methods.at(targeting.methods.size() - 4);
  const std::vector day{Line::over_day("before", targeting.effects.before.by_hour),
                        Line::over_day("after, targeted by " + shown.name, shown.after.by_hour)};
  std::vector<Bar> bars;
  bars.reserve(targeting.methods.size());
  for (const auto& method : targeting.methods) {
    bars.push_back(
        {method.name, "→ " + targeting.usual_target(method), 1000 * targeting.reduction(method)});
  }
  return paragraph(describe(targeting.effects)) +
         side_by_side(
             figure("The average household's day",
                    line_chart(Axis::time_of_day("time of day"), axis_for("kW", day), day)) +
             figure("Off the peak, by how the target is chosen",
                    bar_chart("W a household", bars))) +
         table_from(table_of(targeting));
}

}  // namespace cli
