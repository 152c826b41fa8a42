#pragma once
// Evaluations as terminal tables and as JSON.

#include <cstddef>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include <hxai/core/json.hpp>
#include <hxai/core/table.hpp>
#include <hxai/study/evaluation.hpp>
#include <hxai/zone/report.hpp>

namespace hxai::study {
namespace detail {

inline void print_oracle(std::ostream& out, const Evaluation& evaluation) {
  const Layout& layout = evaluation.layout;
  out << "NOT PRIVATE: a study sees every household's noise-free answer.\n"
      << to_string(evaluation.query.kind()) << ": " << layout.quantity() << "\nMean of "
      << counted(evaluation.households, "household") << ", "
      << counted(evaluation.trials(), "trial") << ".\n\n";
  const bool has_cap = layout.bound().has_headroom() && !evaluation.is_uncapped;
  Table table{"lrr",
              {"", "noise-free (" + layout.unit() + ')', has_cap ? "cut off by the cap" : ""}};
  for (Eigen::Index label = 0; const auto& name : layout.labels()) {
    table.add({name, fixed(evaluation.oracle[label], 4),
               has_cap ? fixed(evaluation.cut_off[label], 4) : ""});
    ++label;
  }
  out << table;
  if (has_cap) {
    out << "  The cap of " << cap_of(evaluation.query.question()) << ' ' << layout.unit()
        << " scaled down " << counted(evaluation.capped, "household") << ".\n";
  }
  if (evaluation.is_uncapped)
    out << "  This is the mean with no cap, as trials size their own where they can.\n";
  if (evaluation.failed > 0) {
    out << "  " << counted(evaluation.failed, "household")
        << " had no data. The mean is over the other " << hxai::percent(evaluation.with_data())
        << ".\n";
  }
}

inline std::string percent(const Score& score) {
  return score.count() == 0 ? "-" : hxai::percent(score.mean(), 1);
}

/// A row for each evaluation, named by its trust model, epsilon and method.
template <class Cells>
void print_rows(std::ostream& out, std::span<const Evaluation> evaluations,
                std::vector<std::string> heading, const Cells& cells_of) {
  const std::string alignment = "lr" + std::string(heading.size(), 'r') + 'l';
  heading.insert(heading.begin(), {"trust", "epsilon"});
  Table table{alignment, std::move(heading)};
  for (const auto& row : evaluations) {
    std::vector<std::string> cells = cells_of(row);
    cells.insert(cells.begin(), {to_string(row.query.trust()), to_string(row.query.epsilon())});
    cells.push_back(row.method);
    table.add(std::move(cells));
  }
  out << table;
}

}  // namespace detail

/// Evaluations of one question, a row each, below the noise-free answer that they share.
inline std::ostream& operator<<(std::ostream& out, std::span<const Evaluation> evaluations) {
  using detail::percent;
  using Cells = std::vector<std::string>;
  if (evaluations.empty()) return out;
  detail::print_oracle(out, evaluations.front());
  const auto spread = [](const Score& score, int decimals) {
    return fixed(score.mean(), decimals) + " ±" + fixed(score.deviation(), decimals);
  };

  out << "\nCloseness to it (± is the standard deviation over trials)\n";
  detail::print_rows(
      out, evaluations,
      {"MAE", "cosine", "Spearman", "signs", concat("top ", evaluations.front().top), "top found"},
      [&](const Evaluation& row) -> Cells {
        return {spread(row.mae, 4), spread(row.cosine, 3),    spread(row.spearman, 2),
                percent(row.signs), percent(row.top_overlap), percent(row.top_found)};
      });

  out << "\nNoise, and how often 95% intervals held the truth\n";
  detail::print_rows(out, evaluations,
                     {"answered", "mean paid", "mean cap", "noise sd", "predicted", "each held",
                      "all held", "top claimed", "wrongly"},
                     [](const Evaluation& row) -> Cells {
                       return {concat(row.paid.count()),
                               fixed(row.paid.mean(), 2),
                               row.cap.count() > 0 && has_cap(row.query.question())
                                   ? fixed(row.cap.mean(), 2)
                                   : "-",
                               fixed(row.error.deviation(), 5),
                               row.predicted.count() == 0 ? "-" : fixed(row.predicted.mean(), 5),
                               percent(row.coverage),
                               percent(row.joint_coverage),
                               percent(row.top_claimed),
                               percent(row.false_winner)};
                     });

  if (evaluations.size() == 1 || is_by_time(evaluations.front().query.question())) return out;
  out << "\nRank flow: each label's mean place\n";
  detail::print_rows(out, evaluations, evaluations.front().layout.labels(),
                     [](const Evaluation& row) {
                       Cells cells(row.layout.labels().size());
                       for (Eigen::Index label = 0; auto& cell : cells)
                         cell = fixed(row.mean_place(label++), 1);
                       return cells;
                     });
  return out;
}

inline std::ostream& operator<<(std::ostream& out, const Evaluation& evaluation) {
  return out << std::span{&evaluation, 1};
}

inline void to_json(Json& json, const Score& score) {
  json = {{"mean", score.mean()}, {"deviation", score.deviation()}};
}

inline void to_json(Json& json, const Evaluation& evaluation) {
  const auto rate = [](const Score& score) {
    return score.count() == 0 ? Json() : Json(score.mean());
  };
  Json flow;
  for (const auto& row : evaluation.rank_flow.rowwise())
    flow.push_back(std::vector<int>(row.begin(), row.end()));
  json = {{"private", false},
          {"query", evaluation.query.kind()},
          {"quantity", evaluation.layout.quantity()},
          {"unit", evaluation.layout.unit()},
          {"households", evaluation.households},
          {"epsilon", evaluation.query.epsilon().value()},
          {"trust", evaluation.query.trust()},
          {"method", evaluation.method},
          {"answered", evaluation.paid.count()},
          {"mean_paid", evaluation.paid.mean()},
          {"trials", evaluation.trials()},
          {"labels", evaluation.layout.labels()},
          {"oracle", json_array(evaluation.oracle)},
          {"cut_off", json_array(evaluation.cut_off)},
          {"capped", evaluation.capped},
          {"mean_cap", has_cap(evaluation.query.question()) ? rate(evaluation.cap) : Json()},
          {"failed", evaluation.failed},
          {"share_with_data", evaluation.with_data()},
          {"mae", evaluation.mae},
          {"cosine", evaluation.cosine},
          {"spearman", evaluation.spearman},
          {"top_found", evaluation.top_found.mean()},
          {"noise_deviation", evaluation.error.deviation()},
          {"predicted_deviation", rate(evaluation.predicted)},
          {"sign_agreement", evaluation.signs},
          {"top_k", evaluation.top},
          {"top_k_overlap", evaluation.top_overlap},
          {"rank_flow", flow},
          {"top_claimed", rate(evaluation.top_claimed)},
          {"false_winner", rate(evaluation.false_winner)},
          {"half_width", rate(evaluation.half_width)},
          {"coverage", rate(evaluation.coverage)},
          {"joint_coverage", rate(evaluation.joint_coverage)}};
}

/// One trial, as a line of a draws file.
inline Json draw_json(const ZoneEstimate& estimate, const Oracle& oracle) {
  Json json = estimate;
  json.erase("answered");
  json["private"] = false;
  json["oracle"] = json_array(
      estimate.sizing_epsilon == Epsilon{} ? oracle.mean : bound_for(oracle, estimate.query).mean);
  return json;
}

}  // namespace hxai::study
