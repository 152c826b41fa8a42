#pragma once

#include <string>

#include <hxai/accountant/ica_accountant.hpp>

#include "support/parties.hpp"

/// Stands in for a release: different at every draw.
inline hxai::Bytes fresh_bytes(hxai::Receipt receipt) {
  static_cast<void>(receipt.redeem());
  const auto nonce = hxai::Nonce::random();
  return {nonce.bytes.begin(), nonce.bytes.end()};
}

/// "answered", or the reason for the denial.
template <hxai::Accountant A>
std::string verdict(A& accountant, const hxai::Query& query) {
  const auto outcome = accountant.spend(query, fresh_bytes);
  return outcome ? "answered" : to_string(outcome.denial().reason);
}

template <hxai::Ledger L>
hxai::IcaAccountant<L> accepting(const Parties& parties, hxai::HouseholdPolicy policy, L ledger,
                                 hxai::Clock clock = hxai::system_now) {
  hxai::IcaAccountant accountant{std::move(policy), std::move(ledger), std::move(clock)};
  accountant.accept(parties.agreement);
  return accountant;
}

inline hxai::Instant noon_on(std::string_view day) {
  return hxai::Instant{hxai::parse_day(day).time_since_epoch() + std::chrono::hours{12}};
}
