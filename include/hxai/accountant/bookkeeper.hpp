#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include <hxai/accountant/authority.hpp>
#include <hxai/ledger/accounts.hpp>
#include <hxai/ledger/ledger.hpp>

namespace hxai {

using Clock = std::function<Instant()>;

/// The owner's own act, after a clock has run ahead: dates past `now` no longer end an agreement.
template <Ledger L>
void confirm_clock(L& ledger, Instant now = system_now()) {
  append_to(ledger, {now, event::ClockConfirmed{}});
}

/// A party's ledger with its accounts kept up to date, and the agreements that it has accepted.
/// Threads may share one, and several may share a ledger.
template <Ledger L>
class Bookkeeper {
 public:
  /// What a step of work sees, and where it puts what is to be stored.
  struct Transaction {
    const Accounts* accounts;
    Instant now;
    std::vector<LedgerEntry> added{};

    template <class Event>
    void add(Event event) {
      added.push_back({now, std::move(event)});
    }

    /// Makes today's date durable, if nothing else will.
    void mark_day() {
      if (added.empty() && !accounts->has_seen(date_of(now))) add(event::DayBegan{});
    }
  };

  Bookkeeper(L ledger, std::vector<PublicKey> dealers, Clock clock)
      : ledger_{std::move(ledger)}, dealers_{std::move(dealers)}, clock_{std::move(clock)} {}

  const SigningKey& signing_key() const { return ledger_.signing_key(); }

  /// Returns what `step` returns, but only once what it added is stored. The accounts learn of an
  /// entry by reading it back, so a failed commit leaves no trace.
  template <class Step>
  auto transact(const Step& step) {
    const std::scoped_lock lock{*mutex_};
    std::optional<std::invoke_result_t<Step, Transaction&>> result;
    ledger_.transact(accounts_.entries(), [&](std::span<const LedgerEntry> unseen) {
      for (const auto& entry : unseen) accounts_.apply(entry);
      Transaction transaction{&accounts_, clock_()};
      result = step(transaction);
      return std::move(transaction.added);
    });
    return std::move(*result);
  }

  /// Throws InputError for an agreement that is forged, revoked, superseded or another dealer's.
  /// False if it was accepted before.
  bool accept(const Agreement& agreement) {
    if (!agreement.authentic()) throw InputError{"the agreement's dealer did not sign it"};
    return transact([&](Transaction& transaction) {
      if (!is_own_dealer(accounts_, dealers_, agreement.dealer())) {
        throw InputError{"the agreement is from another dealer"};
      }
      if (accounts_.revoked(agreement.id(), agreement.dealer())) {
        throw InputError{"the agreement was revoked"};
      }
      const Agreement* held = accounts_.agreement(agreement.id());
      if (held != nullptr && held->digest() == agreement.digest()) return false;
      if (held != nullptr && held->revision() >= agreement.revision()) {
        throw InputError{concat("revision ", held->revision(), " of the agreement is in force")};
      }
      transaction.add(event::Accepted{agreement});
      return true;
    });
  }

  /// Throws InputError unless the agreement's dealer signed it. False if it was known before.
  bool revoke(const Revocation& revocation) {
    return transact([&](Transaction& transaction) {
      const Agreement* held = accounts_.agreement(revocation.agreement);
      // One may come before its agreement, but only from a dealer that is already known.
      const bool from_dealer = held != nullptr ? held->dealer() == revocation.dealer
                                               : has_item(dealers_, revocation.dealer) ||
                                                     accounts_.first_dealer() == revocation.dealer;
      if (!from_dealer || !revocation.authentic()) {
        throw InputError{"the revocation is not signed by that agreement's known dealer"};
      }
      if (accounts_.revoked(revocation.agreement, revocation.dealer)) return false;
      transaction.add(event::Revoked{revocation.agreement, revocation.dealer});
      return true;
    });
  }

  /// Records each budget if there is none or a higher one. Returns the epsilon before, or zero.
  Epsilon limit_budget(Epsilon budget, double delta) {
    return transact([&](Transaction& transaction) {
      const Epsilon before = accounts_.budget();
      const bool is_first = before == Epsilon{};
      event::BudgetSet set{is_first ? budget : std::min(before, budget)};
      if (is_first ? delta > 0 : delta < accounts_.delta()) set.delta = delta;
      if (set.budget != before || set.delta) transaction.add(set);
      return before;
    });
  }

  /// Withdraws from an accepted agreement, or rejoins it. False if that changes nothing.
  bool consent(const Digest& agreement, bool is_given) {
    return transact([&](Transaction& transaction) {
      if (accounts_.agreement(agreement) == nullptr)
        throw InputError{"the agreement has not been accepted"};
      if (accounts_.withdrawn(agreement) != is_given) return false;
      transaction.add(event::Consent{agreement, is_given});
      return true;
    });
  }

  /// Why the entity may not ask this, by the agreement alone. For use inside a step.
  std::optional<Denial> refusal(Transaction& transaction, const Query& query) const {
    transaction.mark_day();
    if (auto denial = check_authority(accounts_, dealers_, query, transaction.now)) return denial;
    return check_terms(accounts_.agreement(query.request().agreement)->terms(), query.request());
  }

 private:
  L ledger_;
  std::vector<PublicKey> dealers_;
  Clock clock_;
  Accounts accounts_;
  std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();
};

}  // namespace hxai
