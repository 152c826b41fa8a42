#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <hxai/page/frame.hpp>
#include <hxai/study/evaluation.hpp>

#include "study_figures.hpp"

namespace cli {

using namespace hxai::page;

struct StudyResults {
  std::vector<hxai::study::Evaluation> evaluations;
  hxai::Epsilon shown{};           ///< The epsilon at which single answers are drawn.
  Eigen::VectorXd lone_release{};  ///< One household's, at that epsilon.
  std::vector<hxai::study::Leakage> leakages{};
  std::optional<hxai::study::Targeting> targeting{};
};

inline std::string study_page(const std::string& zone, const StudyResults& results) {
  const auto& first = results.evaluations.front();
  const std::string& unit = first.layout.unit();
  const Leaders leaders{first.layout.labels(), first.oracle, 8};

  AccuracyCurves curves;
  Html answers = leaders.bars("Oracle: the zone with no noise", unit, first.oracle) +
                 leaders.bars("Local: one household's release", unit, results.lone_release);
  std::map<std::string, std::vector<std::pair<hxai::Epsilon, Eigen::VectorXd>>> places;
  for (const auto& row : results.evaluations) {
    const auto method =
        to_string(row.query.trust()) + " trust" + (row.method.empty() ? "" : ", " + row.method);
    curves.add(method, row.query.epsilon(), row);
    if (row.query.epsilon() == results.shown)
      answers += leaders.bars("Zonal: " + method, unit, row.sample);
    places[method].emplace_back(
        row.query.epsilon(),
        Eigen::VectorXd::NullaryExpr(row.oracle.size(),
                                     [&](Eigen::Index label) { return row.mean_place(label); }));
  }
  const auto guessed = first.cosine_of_equal_shares();
  Html flows;
  for (const auto& [method, by_epsilon] : places) flows += leaders.rank_flow(method, by_epsilon);

  return framed(
      "Study of zone " + zone,
      warning("Not private: a study sees every household's noise-free answer.") +
          paragraph(hxai::concat("The ", first.layout.quantity(), ". Mean of ",
                                 hxai::counted(first.households, "household"), ", of which the ",
                                 hxai::percent(first.with_data()), " with data count, over ",
                                 hxai::counted(first.trials(), "trial"), '.')) +
          section("Accuracy against epsilon",
                  paragraph("Against the noise-free answer. A band is "
                            "one standard deviation over the trials.") +
                      (guessed ? paragraph(hxai::study::describe_guess(*guessed)) : Html{}) +
                      curves.figures(unit)) +
          section("Oracle, local and zonal",
                  paragraph(hxai::concat("One draw at epsilon ", results.shown,
                                         ". Each panel has its own scale.")) +
                      side_by_side(answers)) +
          section(
              "Rank flow",
              paragraph("Where the largest values land. Lines that keep apart keep their order.") +
                  side_by_side(flows)) +
          section("Leakage", leakage_figure(results.leakages)) +
          (results.targeting ? section("Intervention", intervention_figures(*results.targeting))
                             : Html{}));
}

}  // namespace cli
