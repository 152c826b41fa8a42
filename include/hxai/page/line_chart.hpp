#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/page/axis.hpp>

namespace hxai::page {

struct Line {
  struct Point {
    double x;
    double y;
    double low = y;  ///< Of its band.
    double high = y;
  };

  std::string name;
  std::vector<Point> points{};
  bool has_dots = true;

  /// A step for each equal part of the day.
  static Line over_day(std::string name, const Eigen::VectorXd& values) {
    return over_day(std::move(name), values, values, values);
  }

  static Line over_day(std::string name, const Eigen::VectorXd& values, const Eigen::VectorXd& low,
                       const Eigen::VectorXd& high) {
    Line line{std::move(name), {}, false};
    for (Eigen::Index part = 0; part < values.size(); ++part) {
      for (const Eigen::Index edge : {part, part + 1}) {
        line.points.push_back({24 * static_cast<double>(edge) / static_cast<double>(values.size()),
                               values[part], low[part], high[part]});
      }
    }
    return line;
  }
};

/// The lowest and highest that the lines and their bands reach.
inline std::pair<double, double> range_of(const std::vector<Line>& lines) {
  std::pair range{HUGE_VAL, -HUGE_VAL};
  for (const auto& line : lines) {
    for (const auto& [x, y, low, high] : line.points) {
      range = {std::min(range.first, low), std::max(range.second, high)};
    }
  }
  return range;
}

inline Axis axis_for(const std::string& title, const std::vector<Line>& lines) {
  const auto [low, high] = range_of(lines);
  return Axis::linear(title, low, high);
}

/// Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes differ as well.
inline const char* colour_of(std::size_t series) {
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#000000",
                               "#cc79a7", "#e69f00", "#56b4e9", "#777777"};
  return colours.at(series % colours.size());
}

inline Html pen_of(std::size_t series) {
  constexpr std::array dashes{"none", "7 3", "2 3", "9 3 2 3", "13 4"};
  return Html{R"(fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{}")",
              colour_of(series), dashes.at(series % dashes.size())};
}

inline Html line_chart(const Axis& across, const Axis& up, const std::vector<Line>& lines) {
  Html bands;
  Html strokes;
  Html dots;
  Html legend;
  for (std::size_t series = 0; series < lines.size(); ++series) {
    const Line& line = lines[series];
    const auto at = [&](double x, double y) {
      return fmt::format("{:.2f},{:.2f} ", across.place(x), 100 - up.place(y));
    };
    std::string middle;
    std::string band;
    for (const auto& [x, y, low, high] : line.points) {
      middle += at(x, y);
      band.insert(0, at(x, low)).append(at(x, high));
      if (!line.has_dots) continue;
      dots += Html{
          R"(<circle cx="{:.2f}%" cy="{:.2f}%" r="2.5" fill="{}"><title>{}: {:.3g} at {:.3g}</title></circle>)",
          across.place(x),
          100 - up.place(y),
          colour_of(series),
          line.name,
          y,
          x};
      if (line.points.size() > 1) continue;
      dots += Html{R"(<line x1="{0:.2f}%" x2="{0:.2f}%" y1="{1:.2f}%" y2="{2:.2f}%" {3}/>)",
                   across.place(x), 100 - up.place(low), 100 - up.place(high), pen_of(series)};
    }
    bands += Html{R"(<polygon points="{}" fill="{}" opacity=".16"/>)", band, colour_of(series)};
    strokes += Html{R"(<polyline points="{}" {} vector-effect="non-scaling-stroke"/>)", middle,
                    pen_of(series)};
    legend +=
        Html{R"(<span><svg aria-hidden="true"><line y1="6" y2="6" x2="28" {}/></svg>{}</span>)",
             pen_of(series), line.name};
  }
  return Html{R"(<div class="axis">{0}</div><div class="plot">
<svg height="190" role="img" aria-label="{0} against {1}">{2}{3}{4}
<svg viewBox="0 0 100 100" preserveAspectRatio="none">{5}{6}</svg>{7}</svg></div>
<div class="axis across">{1}</div><div class="legend">{8}</div>)",
              up.title(),
              across.title(),
              across.grid(),
              across.labels("100%"),
              up.upright(),
              bands,
              strokes,
              dots,
              legend};
}

}  // namespace hxai::page
