#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <hxai/page/frame.hpp>
#include <hxai/page/household_page.hpp>
#include <hxai/study/paper/sweep.hpp>
#include <hxai/study/paper/system.hpp>

#include "study_figures.hpp"

namespace cli {

using namespace hxai::page;

/// One data set under both settings.
struct SetResults {
  std::string name;
  hxai::study::paper::Summaries summaries;
  std::vector<hxai::study::paper::Sweep> sweeps{};
  Eigen::VectorXd lone_release{};  ///< One household's enforced release at the largest epsilon.
};

/// At the largest epsilon.
inline hxai::TextTable scores_of(const SetResults& set) {
  hxai::TextTable table{"llrrr", {"setting", "method", "cosine", "Spearman", "MAE"}};
  for (const auto& [method, points] : set.sweeps) {
    const auto& last = points.back();
    table.add({method.setting, method.name, hxai::format_fixed(last.cosine.mean(), 3),
               hxai::format_fixed(last.spearman.mean(), 3),
               fmt::format("{:#.3g}", last.mae.mean())});
  }
  return table;
}

inline std::string describe_gap(const SetResults& set) {
  const Eigen::VectorXd& shares = set.sweeps.back().method.truth;
  const double guessed = hxai::study::cosine(Eigen::VectorXd::Ones(shares.size()), shares);
  return fmt::format(
      "Two of its {} households' summaries of {} features lie {:.3g} apart in L1, where the "
      "published setting assumes at most 1. {}",
      set.summaries.households.size(), set.summaries.features.size(), set.summaries.widest_gap(),
      hxai::study::describe_guess(guessed));
}

inline Html set_section(const SetResults& set) {
  AccuracyCurves published;
  AccuracyCurves enforced;
  const Eigen::VectorXd& shares = set.sweeps.back().method.truth;
  const Leaders by_sum{set.summaries.features, set.summaries.sum(), 6};
  const Leaders by_share{set.summaries.features, shares, 6};
  Html answers = by_share.bars("Oracle: no noise", "share", shares) +
                 by_share.bars("Local: one household's release", "share", set.lone_release);
  Html flows;
  for (const auto& [method, points] : set.sweeps) {
    const bool is_enforced = method.setting == "enforced";
    std::vector<std::pair<hxai::Epsilon, Eigen::VectorXd>> places;
    for (const auto& point : points) {
      (is_enforced ? enforced : published).add(method.name, point.epsilon, point);
      places.emplace_back(point.epsilon, point.mean_place);
    }
    if (method.name == "negotiated" || (is_enforced && method.name == "central")) continue;
    flows +=
        (is_enforced ? by_share : by_sum).rank_flow(method.setting + ", " + method.name, places);
    if (is_enforced)
      answers += by_share.bars(method.name == "split" ? "Zonal: split trust" : "Zonal: local trust",
                               "share", points.back().sample);
  }
  return section("Set: " + set.name,
                 paragraph(describe_gap(set)) + Html{"<h3>As published: not private</h3>"} +
                     published.figures("target's unit") + Html{"<h3>As enforced</h3>"} +
                     enforced.figures("share") + Html{"<h3>Scores at epsilon 20</h3>"} +
                     table_from(scores_of(set)) +
                     Html{"<h3>Oracle, local and zonal: one enforced draw at epsilon 20</h3>"} +
                     side_by_side(answers) +
                     Html{"<h3>Rank flow of the six largest features</h3>"} + side_by_side(flows));
}

inline Html system_sections(const hxai::study::paper::SystemStudy& study) {
  return section("One household",
                 paragraph(describe_example(study)) + use_against_influence(study.example)) +
         section("A negotiation", paragraph(describe_sides(study)) + lines_of(study.negotiation)) +
         section("General against specific queries",
                 paragraph("The nominal score is the paper's, epsilon / (1 + epsilon). The cosine "
                           "is measured against the "
                           "noise-free answer, on 50 households that draw at random as in the "
                           "paper, and on 50 with routines.") +
                     table_from(utility_table(study))) +
         section("Leakage", list_of({describe(study.general), describe(study.specific)}) +
                                leakage_figure({study.general, study.specific})) +
         section("Intervention", intervention_figures(study.targeting));
}

inline std::string paper_page(const std::vector<SetResults>& sets,
                              const hxai::study::paper::SystemStudy& system, std::size_t seeds) {
  Html body =
      warning("Not private: these experiments see noise-free values, and their noise is seeded.") +
      list_of({"Published: the authors' protocol. Its noise assumes a sensitivity of 1 that "
               "nothing enforces, so its "
               "epsilon is no privacy guarantee. Its central method is one pooled model, scored "
               "against the sum over households.",
               "Enforced: this library's mechanisms, on shares with a sensitivity of 2. Its "
               "central method is a trusted "
               "curator who noises the same sum once.",
               "Lines are means over " + hxai::counted(seeds, "seed") +
                   ", and a band is one standard deviation."});
  for (const auto& set : sets) body += set_section(set);
  return framed("The paper's experiments, as published and as enforced",
                body + system_sections(system));
}

}  // namespace cli
