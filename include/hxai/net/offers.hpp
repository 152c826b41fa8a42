#pragma once
// The agreements that a box has heard of, and its owner's consent. A running box sees both at once.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <hxai/accountant/bookkeeper.hpp>
#include <hxai/net/bodies.hpp>
#include <hxai/net/store.hpp>

namespace hxai::net {

inline std::vector<Agreement> agreements_on(const Shelf& shelf, const std::string& row) {
  std::vector<Agreement> agreements;
  for (const auto& item : shelf.items(row))
    agreements.push_back(from_json_in<Agreement>(Envelope{item.message}.open()));
  return agreements;
}

/// The one whose id starts with at least eight digits.
inline Agreement pick(std::vector<Agreement> agreements, std::string_view id) {
  const std::string digits = lowercase(id);
  std::erase_if(agreements, [&](const Agreement& agreement) {
    return id.size() < 8 || !agreement.id().hex().starts_with(digits);
  });
  if (agreements.size() != 1) {
    throw InputError{concat(agreements.empty() ? "no" : "more than one",
                            " known agreement has an id that starts with ", quote(id),
                            "; give eight digits or more")};
  }
  return agreements.front();
}

inline constexpr auto offers_row = "offers";

/// Signed by the dealer that the box was started with, or else accepted before.
template <DurableLedger L>
std::vector<Agreement> offers_to(const Store<L>& box) {
  auto offers = agreements_on(box.shelf, offers_row);
  L ledger = box.ledger;
  const Accounts accounts = accounts_of(ledger);
  for (const auto& [id, accepted] : accounts.agreements()) {
    if (std::ranges::count(offers, id, &Agreement::id) == 0) offers.push_back(accepted);
  }
  return offers;
}

/// "offered", "accepted", "withdrawn from" or "revoked".
inline std::string standing_of(const Agreement& offer, const Accounts& accounts) {
  if (accounts.revoked(offer.id(), offer.dealer())) return "revoked";
  if (accounts.withdrawn(offer.id())) return "withdrawn from";
  const Agreement* held = accounts.agreement(offer.id());
  return held != nullptr && held->revision() >= offer.revision() ? "accepted" : "offered";
}

/// The owner's own act, also after a withdrawal. Throws InputError for an agreement that is forged
/// or revoked.
template <DurableLedger L>
void accept(const Store<L>& box, const Agreement& offer, const Clock& clock = system_now) {
  Bookkeeper<L> books{box.ledger, {offer.dealer()}, clock};
  books.accept(offer);
  books.consent(offer.id(), true);
}

/// The owner's own act. What was spent stays spent. Throws InputError unless it was accepted.
template <DurableLedger L>
void withdraw(const Store<L>& box, const Agreement& offer, const Clock& clock = system_now) {
  Bookkeeper<L>{box.ledger, {offer.dealer()}, clock}.consent(offer.id(), false);
}

}  // namespace hxai::net
