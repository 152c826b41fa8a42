#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <hxai/accountant/ica_accountant.hpp>
#include <hxai/agreement/dealer.hpp>
#include <hxai/agreement/querier.hpp>

namespace hxai::study {

/// A household's cumulative privacy loss while it is asked round after round.
struct Leakage {
  Epsilon cost;
  Epsilon budget;
  std::vector<Epsilon> spent{};  ///< After each query, answered or not.
  std::size_t answered = 0;
  std::optional<Denial> denial{};  ///< The first.
};

/// As a real accountant keeps it.
inline Leakage leakage_of(Epsilon cost, Epsilon budget, std::uint32_t queries) {
  if (queries == 0) throw InputError{"leakage takes at least one query"};
  const Querier asker{"study"};
  const auto agreement = Dealer{}.approve(asker, {.budget = Epsilon::largest()});
  IcaAccountant accountant{budget, MemoryLedger{}};
  accountant.accept(agreement);

  Leakage leakage{cost, budget};
  for (std::uint32_t round = 1; round <= queries; ++round) {
    const auto paid = accountant.spend(asker.ask(agreement, Importance{cost}, {.round = round}),
                                       [](Receipt /*unused*/) { return Bytes{}; });
    if (paid) ++leakage.answered;
    if (!paid && !leakage.denial) leakage.denial = paid.denial();
    leakage.spent.push_back(budget - accountant.left());
  }
  return leakage;
}

inline std::string describe(const Leakage& leakage) {
  auto text =
      concat("At epsilon ", leakage.cost, " a query, the household answers ", leakage.answered,
             " and spends ", leakage.spent.back(), " of ", leakage.budget, '.');
  if (!leakage.denial) return text;
  return concat(text, " Number ", leakage.answered + 1, " is denied: ", leakage.denial->message,
                '.');
}

}  // namespace hxai::study
