#pragma once
// Charts with a row for each name. Names are HTML text beside the drawing, so long ones wrap.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/scale.hpp>
#include <hxai/page/axis.hpp>

namespace hxai::page {

inline Html chart_row(const std::string& name, const std::string& note, const Html& drawing) {
  return Html{
      R"(<div>{0}<small>{1}</small></div><svg class="row{3}" height="1" role="img" aria-label="{0} {1}">{2}</svg>
)",
      name, note, drawing, note.empty() ? " thin" : ""};
}

inline Html row_chart(const Axis& axis, const Html& rows) {
  return Html{
      R"(<div class="rows">{}<div></div><div class="ticks"><svg height="20" aria-hidden="true">{}</svg></div><div></div><div class="axis across">{}</div></div>)",
      rows, axis.labels("0"), axis.title()};
}

struct Bar {
  std::string name;
  std::string note;
  double value;
  double low = value;
  double high = value;
  bool is_solid = true;
  double from = 0;        ///< Where it starts, in a waterfall. Its other figures count from there.
  bool is_level = false;  ///< Among those that are changes.
};

inline Axis axis_for(const std::string& title, const std::vector<Bar>& bars) {
  double low = 0;
  double high = 0;
  for (const auto& bar : bars) {
    low = std::min(low, bar.from + bar.low);
    high = std::max(high, bar.from + bar.high);
  }
  return Axis::linear(title, low, high);
}

/// A bar is solid only as far as its whole interval reaches, so noise never looks like load.
inline Html bar_chart(const Axis& axis, const std::vector<Bar>& bars) {
  Html rows;
  const bool is_waterfall = std::ranges::any_of(bars, &Bar::is_level);
  for (const auto& [name, note, value, low, high, is_solid, from, is_level] : bars) {
    const auto place = [&axis, start = from](double amount) { return axis.place(start + amount); };
    const auto stroke = [&](double first, double last, const char* colour) {
      return Html{
          R"(<line x1="{:.2f}%" x2="{:.2f}%" y1="50%" y2="50%" stroke="{}" stroke-width="16"/>)",
          place(first), place(last), colour};
    };
    const char* const of_change = is_waterfall && value < 0 ? "#009e73" : "#0072b2";
    Html drawing = axis.grid() + stroke(0, is_solid ? std::clamp(0.0, low, high) : 0,
                                        is_level ? "#454c55" : of_change);
    if (low < high)
      drawing += stroke(low, high, "#a9d3ee") +
                 Html{R"(<circle cx="{:.2f}%" cy="50%" r="3.5"/>)", place(value)};
    if (is_waterfall && &name != &bars.back().name) {
      drawing += Html{
          R"(<line x1="{0:.2f}%" x2="{0:.2f}%" y1="50%" y2="150%" stroke="#454c55" stroke-dasharray="2 2"/>)",
          place(value)};
    }
    rows += chart_row(name, note, drawing);
  }
  return row_chart(axis, rows);
}

inline Html bar_chart(const std::string& unit, const std::vector<Bar>& bars) {
  return bar_chart(axis_for(unit, bars), bars);
}

/// From blue at -1 through pale grey to vermilion at 1.
inline std::string diverging_colour(double value) {
  const Eigen::Array3d middle{240, 240, 240};
  const Eigen::Array3d end = value < 0 ? Eigen::Array3d{0, 94, 158} : Eigen::Array3d{190, 70, 0};
  const Eigen::Array3i mixed =
      (middle + std::min(1.0, std::abs(value)) * (end - middle)).cast<int>();
  return fmt::format("#{:02x}{:02x}{:02x}", mixed[0], mixed[1], mixed[2]);
}

inline Html colour_key(const std::vector<std::pair<double, std::string>>& entries) {
  Html keys;
  for (const auto& [value, meaning] : entries) {
    keys += Html{
        R"(<span><svg aria-hidden="true"><rect width="28" height="12" fill="{}"/></svg>{}</span>)",
        diverging_colour(value), meaning};
  }
  return Html{R"(<div class="legend">{}</div>)", keys};
}

/// Dots for up to 300 rows evenly spaced in rank, so the extremes are among them. Those that would
/// overlap fan out, and each is coloured by whether `level` is above its mean.
inline Html swarm(const Axis& axis, const Eigen::VectorXd& values, const Eigen::VectorXd& level) {
  constexpr std::size_t most = 300;
  std::vector<Eigen::Index> rows(static_cast<std::size_t>(values.size()));
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](Eigen::Index row) { return values[row]; });
  const std::size_t shown = std::min(most, rows.size());
  std::map<long, std::vector<Eigen::Index>> piles;
  for (std::size_t dot = 0; dot < shown; ++dot) {
    const auto row = rows[dot * (rows.size() - 1) / std::max<std::size_t>(1, shown - 1)];
    piles[std::lround(axis.place(values[row]))].push_back(row);
  }

  Html dots = axis.grid();
  const double usual = level.mean();
  for (const auto& [place, pile] : piles) {
    const double height = std::min(76.0, 9 * static_cast<double>(pile.size() - 1));
    for (double dot = 0; const auto row : pile) {
      // Steps of the golden ratio fill the pile's height evenly in any order.
      const double offset = std::fmod(0.5 + 0.618034 * dot++, 1) - 0.5;
      dots += Html{R"(<circle cx="{:.1f}%" cy="{:.0f}%" r="2.2" fill="{}" opacity=".7"/>)",
                   axis.place(values[row]), 50 + height * offset,
                   diverging_colour(level[row] > usual ? 1 : -1)};
    }
  }
  return dots;
}

/// A cell for each hour of the day. Colour goes by the square root, so that small values show.
inline Html hour_cells(const Eigen::VectorXd& values, double largest, const Scale& scale) {
  Html cells;
  for (int hour = 0; hour < values.size(); ++hour) {
    const double value = values[hour];
    if (std::isnan(value)) continue;
    cells += Html{
        R"(<rect x="{:.3f}%" width="4.167%" height="100%" fill="{}" stroke="#fff"><title>{:02}:00: {}</title></rect>)",
        100.0 * hour / 24,
        diverging_colour(std::copysign(std::sqrt(std::abs(value) / largest), value)), hour,
        scale(value)};
  }
  return cells;
}

}  // namespace hxai::page
