#pragma once

#include <optional>
#include <string>

#include <CLI/CLI.hpp>

#include <hxai/pilot/zone.hpp>
#include <hxai/study/intervention.hpp>

#include "terminal.hpp"

namespace cli {

struct InterventionOptions {
  std::optional<std::string> measure;
  std::optional<double> take_up;
  std::optional<double> saving;
  std::optional<double> discount;
  std::optional<std::string> off_peak;

  void declare(CLI::App& command) {
    auto* chosen = command
                       .add_option("--intervention", measure,
                                   "Compare ways to target it; a report's default is shift")
                       ->check(CLI::IsMember({"shift", "upgrade"}));
    command.add_option("--take-up", take_up, "The part of households that join (default 0.5)")
        ->needs(chosen);
    command.add_option("--saving", saving, "Of an upgrade (default 0.3)")->needs(chosen);
    command.add_option("--discount", discount, "Of a shift, on off-peak use (default 0.2)")
        ->needs(chosen);
    command.add_option("--off-peak", off_peak, "Where a shift moves use to (default 23-6)")
        ->needs(chosen);
  }

  hxai::study::Intervention plan(const hxai::pilot::Zone& zone, const hxai::Window& peak) const {
    using namespace hxai;
    study::Intervention plan{.peak = peak,
                             .prices = zone.cost.value_or(Cost{Tariff{0.2, {{peak, 0.35}}}})};
    if (!zone.cost)
      print_notes(
          {"the zone has no prices, so bills assume 0.35 a kWh at the peak, and 0.2 otherwise"});
    plan.take_up = take_up.value_or(plan.take_up);
    if (measure == "upgrade") {
      if (discount || off_peak) throw InputError{"--discount and --off-peak are for a shift"};
      plan.measure = study::Upgrade{saving.value_or(study::Upgrade{}.saving)};
    } else {
      if (saving) throw InputError{"--saving is for an upgrade"};
      plan.measure = study::Shift{off_peak ? Window::parse(*off_peak) : off_peak_for(peak),
                                  discount.value_or(study::Shift{}.discount)};
    }
    plan.check();
    return plan;
  }
};

}  // namespace cli
