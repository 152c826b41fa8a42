#pragma once
// Ways to choose an intervention's target, and what each achieves.

#include <cstddef>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/text_table.hpp>
#include <hxai/json/fields.hpp>
#include <hxai/study/evaluate.hpp>
#include <hxai/study/intervention.hpp>
#include <hxai/zone/report.hpp>

namespace hxai::study {

struct Targeting {
  struct Method {
    std::string name;
    Eigen::VectorXd chosen;  ///< How often it picks each category.
    Demand after;            ///< On average over those picks.
  };

  Effects effects;
  std::vector<Method> methods{};  ///< The first is by the noise-free drivers.

  /// In kW a household.
  double reduction(const Method& method) const { return effects.before.peak - method.after.peak; }
  double saving(const Method& method) const { return effects.before.bill - method.after.bill; }

  /// "oven", "oven (83%)", or "any".
  std::string usual_target(const Method& method) const {
    Eigen::Index category = 0;
    const double often = method.chosen.maxCoeff(&category);
    if (method.chosen.size() > 1 && often == method.chosen.minCoeff()) return "any";
    return effects.categories[static_cast<std::size_t>(category)] +
           (often < 1 ? " (" + percent(often, often > 0.99 ? 1 : 0) + ')' : "");
  }

  /// Of the reduction that the noise-free drivers achieve.
  std::optional<double> share(const Method& method) const {
    const double best = reduction(methods.front());
    return best > 0 ? std::optional{reduction(method) / best} : std::nullopt;
  }

  void add(std::string name, const Eigen::VectorXd& chosen) {
    if (chosen.size() != effects.mean_kw.size()) {
      throw InputError{"targeting needs a value for each of the zone's categories"};
    }
    Demand after;
    for (Eigen::Index target = 0; const auto& demand : effects.after) {
      after.add(demand, chosen[target++]);
    }
    methods.push_back({std::move(name), chosen, std::move(after)});
  }

  void add_largest(std::string name, const Eigen::VectorXd& values) {
    Eigen::Index largest = 0;
    values.maxCoeff(&largest);
    add(std::move(name), Eigen::VectorXd::Unit(values.size(), largest));
  }

  /// Each trial of a `drivers` query picks what its estimate puts first.
  void add_private(const Evaluation& drivers) {
    add(concat("private drivers, ", to_string(drivers.query.trust()), ", epsilon ",
               drivers.query.epsilon()),
        drivers.rank_flow.col(0).cast<double>() / static_cast<double>(drivers.trials()));
  }
};

/// The rivals of a private estimate get noise-free figures, which is their best case.
inline Targeting compare_targeting(Effects effects, const std::vector<Evaluation>& drivers,
                                   const Eigen::VectorXd& importance) {
  if (drivers.empty()) throw InputError{"targeting needs an evaluation of a drivers query"};
  Targeting targeting{std::move(effects)};
  const Eigen::Index categories = targeting.effects.mean_kw.size();
  targeting.add_largest("noise-free drivers", drivers.front().oracle);
  for (const auto& evaluation : drivers) targeting.add_private(evaluation);
  targeting.add_largest("importance shares", importance);
  targeting.add_largest("raw consumption", targeting.effects.mean_kw);
  targeting.add("at random",
                Eigen::VectorXd::Constant(categories, 1 / static_cast<double>(categories)));
  return targeting;
}

inline TextTable table_of(const Targeting& targeting) {
  TextTable table{"llrrrr",
                  {"targeted by", "target", "W off the peak", "of noise-free", "highest hour, W",
                   "off a day's bill"}};
  for (const auto& method : targeting.methods) {
    const auto share = targeting.share(method);
    table.add({method.name, targeting.usual_target(method),
               format_fixed(1000 * targeting.reduction(method), 1),
               share ? percent(*share, 1) : "-",
               format_fixed(1000 * method.after.by_hour.maxCoeff(), 0),
               format_fixed(targeting.saving(method), 3)});
  }
  return table;
}

inline std::string describe(const Effects& effects) {
  return concat(
      to_string(effects.intervention), ". Before that, the average household draws ",
      format_fixed(1000 * effects.before.peak, 0), " W at ", to_string(effects.intervention.peak),
      " and ", format_fixed(1000 * effects.before.by_hour.maxCoeff(), 0),
      " W in its highest hour, and pays ", format_fixed(effects.before.bill, 2), " a day.");
}

inline std::ostream& operator<<(std::ostream& out, const Targeting& targeting) {
  return out << "Intervention: " << describe(targeting.effects) << '\n' << table_of(targeting);
}

inline void to_json(Json& json, const Demand& demand) {
  json = {{"peak_kw", demand.peak}, {"bill", demand.bill}, {"by_hour", json_array(demand.by_hour)}};
}

inline void to_json(Json& json, const Targeting& targeting) {
  json = {{"intervention", to_string(targeting.effects.intervention)},
          {"categories", targeting.effects.categories.names()},
          {"before", targeting.effects.before}};
  for (const auto& method : targeting.methods) {
    json["methods"].push_back({{"method", method.name},
                               {"chosen", json_array(method.chosen)},
                               {"after", method.after},
                               {"peak_reduction_kw", targeting.reduction(method)},
                               {"of_noise_free", or_null(targeting.share(method))}});
  }
}

}  // namespace hxai::study
