#pragma once
// Evaluations as terminal tables.

#include <cstddef>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include <hxai/core/text_table.hpp>
#include <hxai/study/evaluation.hpp>
#include <hxai/zone/report.hpp>

namespace hxai::study {
namespace detail {

inline void print_oracle(std::ostream& out, const Evaluation& evaluation) {
  const Layout& layout = evaluation.layout;
  out << "NOT PRIVATE: a study sees every household's noise-free answer.\n"
      << evaluation.query.kind() << ": " << layout.quantity() << "\nMean of "
      << counted(evaluation.households, "household") << ", "
      << counted(evaluation.trials(), "trial") << ".\nThe model is "
      << evaluation.query.scope().model.name() << ", and the mechanism "
      << evaluation.query.scope().mechanism.name()
      << and_delta(evaluation.query.scope().mechanism.delta()) << ".\n";
  if (const auto& series = evaluation.query.scope().series)
    out << "Each trial is one of " << counted(series->size(), "answer")
        << " that cost the epsilon together.\n";
  out << '\n';
  const bool has_cap = layout.bound().has_headroom() && !evaluation.is_uncapped;
  const auto& truth = evaluation.simulated;
  TextTable table{"lrrr",
                  {"", "noise-free (" + layout.unit() + ')', truth ? "simulator's truth" : "",
                   has_cap ? "cut off by the cap" : ""}};
  for (Eigen::Index label = 0; const auto& name : layout.labels()) {
    table.add({name, format_fixed(evaluation.oracle[label], 4),
               truth ? format_fixed((*truth)[label], 4) : "",
               has_cap ? format_fixed(evaluation.cut_off[label], 4) : ""});
    ++label;
  }
  out << table;
  if (has_cap) {
    out << "  The cap of " << evaluation.query.question().cap << ' ' << layout.unit()
        << " scaled down " << counted(evaluation.capped, "household") << ".\n";
  }
  if (has_cap && evaluation.capped > 0) {
    out << "  The scores leave out what it cut off, which alone has an MAE of "
        << format_fixed(evaluation.cut_off.cwiseAbs().mean(), 4) << ".\n";
  }
  if (evaluation.is_uncapped)
    out << "  This is the mean with no cap, as trials size their own where they can.\n";
  for (const auto& caveat : caveats_of(evaluation.query)) {
    if (!caveat.player.empty()) out << "  " << caveat.text << '\n';
  }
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
  TextTable table{alignment, std::move(heading)};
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
    return format_fixed(score.mean(), decimals) + " ±" + format_fixed(score.deviation(), decimals);
  };

  out << "\nCloseness to it (± is the standard deviation over trials)\n";
  detail::print_rows(
      out, evaluations,
      {"MAE", "cosine", "Spearman", "signs", concat("top ", evaluations.front().top), "top found"},
      [&](const Evaluation& row) -> Cells {
        return {spread(row.mae, 4), spread(row.cosine, 3),    spread(row.spearman, 2),
                percent(row.signs), percent(row.top_overlap), percent(row.top_found)};
      });

  if (const auto guessed = evaluations.front().cosine_of_equal_shares())
    out << "  " << describe_guess(*guessed) << '\n';
  out << "\nNoise, and how often 95% intervals held the truth\n";
  detail::print_rows(out, evaluations,
                     {"answered", "mean paid", "mean cap", "noise sd", "predicted", "each held",
                      "all held", "top claimed", "wrongly"},
                     [](const Evaluation& row) -> Cells {
                       return {
                           concat(row.paid.count()),
                           format_fixed(row.paid.mean(), 2),
                           row.cap.count() > 0 && row.query.question().has_cap()
                               ? format_fixed(row.cap.mean(), 2)
                               : "-",
                           format_fixed(row.error.deviation(), 5),
                           row.predicted.count() == 0 ? "-" : format_fixed(row.predicted.mean(), 5),
                           percent(row.coverage),
                           percent(row.joint_coverage),
                           percent(row.top_claimed),
                           percent(row.false_winner)};
                     });

  if (evaluations.size() == 1 || evaluations.front().query.question().is_by_time()) return out;
  out << "\nRank flow: each label's mean place\n";
  detail::print_rows(out, evaluations, evaluations.front().layout.labels(),
                     [](const Evaluation& row) {
                       Cells cells(row.layout.labels().size());
                       for (Eigen::Index label = 0; auto& cell : cells)
                         cell = format_fixed(row.mean_place(label++), 1);
                       return cells;
                     });
  return out;
}

inline std::ostream& operator<<(std::ostream& out, const Evaluation& evaluation) {
  return out << std::span{&evaluation, 1};
}

}  // namespace hxai::study
