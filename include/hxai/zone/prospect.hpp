#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ostream>
#include <string>

#include <hxai/zone/findings.hpp>

namespace hxai {

/// How exact an answer would be, known before anyone pays.
struct Prospect {
  /// `noise` is that of the mean, for a radius of 1.
  Prospect(const Query& query, const Layout& layout, const ErrorLaw& noise, Epsilon sizing = {})
      : cap{query.question().cap},
        unit{layout.unit()},
        sizing_epsilon{sizing},
        series{query.scope().series},
        is_series_sized{query.scope().is_series_sized},
        mechanism{query.scope().mechanism} {
    for (std::size_t label = 0; label < layout.labels().size(); ++label) {
      half_width = std::max(half_width, layout.bound().reach(label));
    }
    half_width *= noise.half_width();
  }

  double half_width = 0;  ///< Of the widest 95% interval, for small values, if all homes have data.
  double cap;
  std::string unit;
  Epsilon sizing_epsilon;  ///< If the cap is yet to be sized. The interval then scales with it.

  std::optional<Schedule> series;  ///< If so, the interval is that of each answer.
  bool is_series_sized;
  Mechanism mechanism;

  /// Whether it would say so little that whoever asks should think again.
  bool is_vague() const { return half_width > cap / 4; }
};

inline std::ostream& operator<<(std::ostream& out, const Prospect& prospect) {
  const auto width = format_fixed(prospect.half_width, decimals_for(prospect.half_width));
  if (prospect.series) {
    out << "That pays for " << to_string(*prospect.series) << ", with " << prospect.mechanism.name()
        << " noise" << (prospect.is_series_sized ? ", and for sizing the cap" : "") << ".\n";
  }
  const bool is_sized_apart = !prospect.is_series_sized && prospect.sizing_epsilon != Epsilon{};
  if (is_sized_apart) out << "Of that cost, " << prospect.sizing_epsilon << " would size the cap. ";
  const bool is_cap_open = is_sized_apart || prospect.is_series_sized;
  out << (is_cap_open ? concat("At a cap of ", prospect.cap, ", a") : "A")
      << " 95% interval would be ±" << width << " (" << prospect.unit
      << "), or wider if homes lack data.\n";
  if (is_cap_open) out << "If the homes need a cap four times that, it is four times as wide.\n";
  return out;
}

}  // namespace hxai
