#pragma once

#include <cmath>

/// A lower bound on the privacy loss, from how often an event occurred in `draws` runs on each of
/// two inputs. By Chernoff's bound on both rates, it passes the true loss in under 0.1% of audits.
inline double loss_lower_bound(int hits_on_first, int hits_on_second, int draws) {
  const auto furthest_rate = [&](int hits, double towards) {
    const double seen = static_cast<double>(hits) / draws;
    const auto term = [](double p, double q) { return p == 0 ? 0 : p * std::log(p / q); };
    double inside = seen;
    for (int halving = 0; halving < 50; ++halving) {
      const double rate = (inside + towards) / 2;
      const double divergence = term(seen, rate) + term(1 - seen, 1 - rate);
      (draws * divergence < std::log(1 / 0.0005) ? inside : towards) = rate;
    }
    return towards;
  };
  return std::log(furthest_rate(hits_on_first, 0) / furthest_rate(hits_on_second, 1));
}
