#pragma once
// The paper's system-level study: 50 households, seven appliances and 100 hours, with cost as the
// target.

#include <chrono>
#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <hxai/household/own_report.hpp>
#include <hxai/study/leakage.hpp>
#include <hxai/study/paper/summaries.hpp>
#include <hxai/study/targeting.hpp>
#include <hxai/study/town.hpp>

namespace hxai::study::paper {

inline constexpr std::size_t system_households = 50;
inline constexpr Eigen::Index system_hours = 100;
inline constexpr Epsilon budget = Epsilon::from_millionths(6'730'000);

/// The paper's model, whose trees learn even what could be computed.
struct TreesAlone {
  static Explanation explain(const Dataset& data) {
    return TreeShap{}.explain({data.features, data.target, data.players});
  }
};

/// As in the paper: every draw and price is independent of all others.
inline std::vector<Readings> random_homes() {
  Dice dice{1, 0};
  const auto drawn = [&](Eigen::Index columns, double low, double high) {
    Eigen::MatrixXd values(system_hours, columns);
    for (double& value : values.reshaped()) value = dice.uniform(low, high);
    return values;
  };
  const Eigen::MatrixXd price = drawn(1, 0.1, 0.5);
  std::vector<Readings> homes;
  while (homes.size() < system_households) {
    homes.emplace_back(appliances(), drawn(7, 0.1, 1.5)).add_context("price", price);
  }
  return homes;
}

/// The simulator's homes, which have routines, so that there is something to find.
inline std::vector<Readings> routine_homes() {
  const Town town = simulate({.households = system_households});
  std::vector<Readings> homes;
  while (homes.size() < town.size()) homes.push_back(town[homes.size()].rows(0, system_hours));
  return homes;
}

/// The random homes' summaries, for the same comparison as on the real sets.
inline Summaries system_summaries() {
  const auto summary_of = [](const Dataset& data) -> Eigen::VectorXd {
    return TreesAlone::explain(data).values.cwiseAbs().colwise().mean();
  };
  Summaries summaries{appliances().names(), {}, {}};
  summaries.features.emplace_back(price_player);
  const Eigen::Index columns = std::ssize(summaries.features);
  const Eigen::Index rows = system_households * system_hours;
  Dataset pooled{Eigen::MatrixXd(rows, columns), Eigen::VectorXd(rows),
                 Players::one_per_column(columns)};
  for (Eigen::Index first = 0; const auto& home : random_homes()) {
    const Dataset data = observe(home, {.model = Cost{}});
    summaries.households.push_back(summary_of(data));
    pooled.features.middleRows(first, system_hours) = data.features;
    pooled.target.segment(first, system_hours) = data.target;
    first += system_hours;
  }
  summaries.pooled = summary_of(pooled);
  return summaries;
}

struct SystemStudy {
  /// A household whose washing machine adds more to its cost at the peak than its heating does,
  /// though it uses less; of `such_households`, the one where it adds the most.
  OwnReport example;
  std::size_t such_households;
  Bid bid;
  Stance stance;
  Settlement negotiation;
  std::vector<Evaluation> utility;  ///< Each one's `method` names its households.
  Leakage general;
  Leakage specific;
  Targeting targeting;
};

/// The paper's score for a query, which no data enter.
inline double nominal_utility(Epsilon epsilon) { return epsilon.value() / (1 + epsilon.value()); }

namespace detail {

inline constexpr std::string_view washer = "washing machine";

inline std::pair<OwnReport, std::size_t> washer_example(const std::vector<Readings>& homes) {
  std::optional<OwnReport> best;
  std::size_t count = 0;
  double most = 0;
  for (const auto& home : homes) {
    auto report = own_report(home, TreesAlone{}, {.prices = Cost{}, .explain_cost = true});
    const auto washing = std::ranges::find(report.rows, washer, &OwnReport::Row::category);
    const auto heating = std::ranges::find(report.rows, "heating", &OwnReport::Row::category);
    if (washing == report.rows.end() || heating == report.rows.end()) continue;
    if (washing->kwh >= heating->kwh || washing->at_peak <= std::max(0.0, heating->at_peak))
      continue;
    ++count;
    if (washing->at_peak <= most) continue;
    most = washing->at_peak;
    best = std::move(report);
  }
  return {best.value(), count};
}

/// Under each trust model.
inline std::vector<Evaluation> evaluate_both(const std::vector<Readings>& homes,
                                             const Question& question, const Model& model,
                                             const Workers& workers) {
  const Oracle oracle =
      oracle_of(homes, rehearsal_of(question, {.model = model}), TreesAlone{}, workers);
  std::vector<Evaluation> evaluations;
  for (const auto trust : {Trust::local, Trust::split}) {
    evaluations.push_back(evaluate(oracle, rehearsal_of(question, {.model = model, .trust = trust}),
                                   {.workers = workers}));
  }
  return evaluations;
}

}  // namespace detail

inline SystemStudy run_system_study(const Workers& workers = {}) {
  const auto homes = routine_homes();
  const Importance general{Epsilon{2}};
  const Appliance specific{Epsilon{5}, std::string{detail::washer}, std::chrono::hours{3}, 0.02};

  std::vector<Evaluation> utility;
  for (const auto& [name, zone] : {std::pair{"random", random_homes()}, {"with routines", homes}}) {
    for (const Question& question : {Question{general}, Question{specific}}) {
      for (auto& evaluation : detail::evaluate_both(zone, question, Cost{}, workers)) {
        evaluation.method = name;
        utility.push_back(std::move(evaluation));
      }
    }
  }

  auto [example, count] = detail::washer_example(homes);
  const Bid bid{.households = system_households, .accuracy = 0.08, .incentive = 4};
  const Stance stance{.limit = budget, .price = 0.6};
  return {std::move(example),
          count,
          bid,
          stance,
          negotiate(bid, stance),
          std::move(utility),
          leakage_of(general.epsilon, budget, 5),
          leakage_of(specific.epsilon, budget, 5),
          compare_targeting(intervene(homes, {.measure = Upgrade{}}, workers),
                            detail::evaluate_both(homes, Drivers{general.epsilon}, Load{}, workers),
                            oracle_of(homes, rehearsal_of(general), TreesAlone{}, workers).mean)};
}

inline std::string describe_example(const SystemStudy& study) {
  const auto figures = [&](std::string_view category) {
    const auto& row = *std::ranges::find(study.example.rows, category, &OwnReport::Row::category);
    return concat(category, " uses ", format_fixed(row.kwh, 1), " kWh and adds ",
                  format_fixed(row.at_peak, 3));
  };
  return concat("In ", study.such_households, " of ", system_households,
                " households with routines, the washing machine outweighs the heating at peak "
                "prices though it uses less. In one, the ",
                figures(detail::washer), " an hour to the cost at ",
                to_string(study.example.options.peak), "; the ", figures("heating"), '.');
}

inline std::string describe_sides(const SystemStudy& study) {
  return concat("The entity wants intervals of ±", study.bid.accuracy, " from ",
                study.bid.households, " households, and pays up to ", study.bid.incentive,
                ". The household's limit is ", study.stance.limit, ", and its price ",
                study.stance.price, " for each unit of epsilon.");
}

inline TextTable utility_table(const SystemStudy& study) {
  TextTable table{
      "llrlrrr",
      {"households", "query", "epsilon", "trust", "nominal", "measured cosine", "of equal shares"}};
  for (const auto& row : study.utility) {
    const auto guessed = row.cosine_of_equal_shares();
    table.add({row.method, to_string(row.query.question().facts().queries),
               to_string(row.query.epsilon()), to_string(row.query.trust()),
               percent(nominal_utility(row.query.epsilon())),
               format_fixed(row.cosine.mean(), 2) + " ±" + format_fixed(row.cosine.deviation(), 2),
               guessed ? format_fixed(*guessed, 2) : ""});
  }
  return table;
}

inline std::ostream& operator<<(std::ostream& out, const SystemStudy& study) {
  return out << "System level: " << system_households << " households, 7 appliances, "
             << system_hours << " hours.\n\n"
             << describe_example(study) << "\n\n"
             << describe_sides(study) << '\n'
             << study.negotiation << '\n'
             << utility_table(study) << '\n'
             << describe(study.general) << '\n'
             << describe(study.specific) << "\n\n"
             << study.targeting;
}

}  // namespace hxai::study::paper
