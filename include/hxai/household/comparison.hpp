#pragma once

#include <ostream>
#include <string>

#include <Eigen/Core>

#include <hxai/core/text_table.hpp>
#include <hxai/zone/basis.hpp>
#include <hxai/zone/estimate.hpp>

namespace hxai {

/// A household's own noise-free figures beside its neighbourhood's published ones. It is private.
struct Comparison {
  Eigen::VectorXd own;  ///< Bounded as the neighbours' were, so that like meets like.
  ZoneEstimate zone;

  /// +1 above the zone's 95% interval, -1 below it, and 0 inside.
  int side(Eigen::Index label) const {
    if (own[label] > zone.high()[label]) return 1;
    return own[label] < zone.low()[label] ? -1 : 0;
  }
};

inline std::ostream& operator<<(std::ostream& out, const Comparison& comparison) {
  const ZoneEstimate& zone = comparison.zone;
  TextTable table{"lrrl", {zone.unit, "you", "neighbourhood", ""}};
  for (Eigen::Index label = 0; const auto& name : zone.labels) {
    const int side = comparison.side(label);
    const char* const difference = side > 0 ? "above" : "below";
    table.add({name, format_fixed(comparison.own[label], 3),
               concat(format_fixed(zone.mean[label], 3), " (", format_fixed(zone.low()[label], 3),
                      " to ", format_fixed(zone.high()[label], 3), ')'),
               side == 0 ? "no clear difference" : difference});
    ++label;
  }
  return out << "For your eyes only: " << zone.quantity << '\n'
             << table << join(basis(zone), "\n") << '\n';
}

}  // namespace hxai
