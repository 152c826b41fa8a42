#pragma once
// A method's scores over the paper's range of epsilon.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/csv/output.hpp>
#include <hxai/study/dice.hpp>
#include <hxai/study/evaluation.hpp>

namespace hxai::study::paper {

/// Ten from 0.1 to 20, evenly spaced in the logarithm, to three decimals.
inline std::vector<Epsilon> epsilons() {
  std::vector<Epsilon> all(10);
  for (double step = 0; auto& epsilon : all) {
    epsilon = Epsilon{std::round(100 * std::pow(200, step++ / 9)) / 1000};
  }
  return all;
}

/// A way to estimate `truth` at an epsilon.
struct Method {
  std::string setting;
  std::string name;
  Eigen::VectorXd truth;
  std::function<Eigen::VectorXd(Epsilon, SeededRandomness&)> draw;
};

struct Sweep {
  struct Point {
    Epsilon epsilon;
    Score cosine{};
    Score spearman{};  ///< On magnitudes, as in the paper.
    Score mae{};
    Eigen::VectorXd mean_place{};  ///< Of each feature by magnitude, from 1.
    Eigen::VectorXd sample{};      ///< The first seed's estimate.
  };

  Method method;
  std::vector<Point> points{};
};

inline Sweep sweep(const Method& method, std::size_t seeds, const Workers& workers = {}) {
  if (seeds == 0) throw InputError{"a sweep needs at least one seed"};
  const Eigen::VectorXd& truth = method.truth;
  Sweep result{method};
  for (const Epsilon epsilon : epsilons()) result.points.push_back({epsilon});
  parallel_for(result.points.size(), workers, [&](std::size_t index) {
    auto& point = result.points[index];
    point.mean_place.setZero(truth.size());
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      SeededRandomness random{seed, index};
      const Eigen::VectorXd estimate = method.draw(point.epsilon, random);
      point.cosine.add(cosine(estimate, truth));
      point.spearman.add(spearman(estimate.cwiseAbs(), truth));
      point.mae.add(mean_absolute_error(estimate, truth));
      point.mean_place += ranks(-estimate.cwiseAbs()) / static_cast<double>(seeds);
      if (seed == 1) point.sample = estimate;
    }
  });
  return result;
}

inline constexpr std::string_view csv_heading =
    "set,setting,method,epsilon,cosine,spearman,mae,cosine_sd,spearman_sd,mae_sd\n";

inline void write_csv(std::ostream& out, std::string_view set, const Sweep& sweep) {
  for (const auto& point : sweep.points) {
    out << csv_text(set) << ',' << csv_text(sweep.method.setting) << ','
        << csv_text(sweep.method.name) << ',' << point.epsilon;
    for (const auto figure : {&Score::mean, &Score::deviation}) {
      for (const Score& score : {point.cosine, point.spearman, point.mae}) {
        write_csv_number(out << ',', (score.*figure)(), 6);
      }
    }
    out << '\n';
  }
}

}  // namespace hxai::study::paper
