#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <variant>

#include <hxai/agreement/agreement.hpp>
#include <hxai/agreement/entry.hpp>
#include <hxai/agreement/ledger.hpp>
#include <hxai/agreement/query.hpp>
#include <hxai/core/calendar.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/epsilon.hpp>

namespace hxai {

/// Where a party stands: what its ledger's entries add up to.
class Accounts {
 public:
  /// So that nobody can fill a household's disk by asking. Strangers have a count of their own.
  static constexpr std::size_t max_unpaid_a_day = 100;

  void apply(const Entry& entry) {
    if (date_of(entry.time) > date_of(latest_time_)) unpaid_today_ = {};
    std::visit([this](const auto& happened) { this->record(happened); }, entry.event);
    latest_time_ = std::max(latest_time_, entry.time);
    ++entries_;
  }

  std::size_t entries() const { return entries_; }
  Instant latest_time() const { return latest_time_; }

  /// Zero until the household has set one.
  Epsilon budget() const { return budget_; }
  Epsilon spent() const { return spent_; }
  Epsilon left() const { return budget_ - spent_; }

  /// The revision in force, or null if the household has not accepted the agreement.
  const Agreement* agreement(const Digest& id) const { return find(agreements_, id); }
  const std::optional<PublicKey>& first_dealer() const { return first_dealer_; }
  bool revoked(const Digest& agreement, const PublicKey& dealer) const {
    return revoked_.contains({agreement, dealer});
  }
  Epsilon spent_under(const Digest& agreement) const {
    const auto* spent = find(spent_under_, agreement);
    return spent ? *spent : Epsilon{};
  }

  /// The charge and stored answer for a query, or null.
  const event::Charged* charged(const Query& query) const { return find(charges_, query); }

  /// An aggregator's answer to a query, or null.
  const Bytes* published(const Query& query) const { return find(published_, query); }

  /// Whether it is news today, and within the day's count.
  bool has_room_for(const event::Unpaid& unpaid, Instant now) const {
    const auto& noted = unpaid_today_.at(unpaid.is_authentic() ? 1 : 0);
    return date_of(now) > date_of(latest_time_) ||
           (noted.size() < max_unpaid_a_day && !noted.contains({unpaid.query, unpaid.denied}));
  }

 private:
  template <class Value>
  static const Value* find(const std::map<Digest, Value>& map, const Digest& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
  }

  template <class Value>
  static const Value* find(const std::map<Digest, Value>& map, const Query& query) {
    const Value* found = find(map, query.id());
    return found != nullptr ? found : find(map, query.earlier_id());
  }

  void record(const event::BudgetSet& set) { budget_ = set.budget; }
  void record(const event::Accepted& accepted) {
    first_dealer_ = first_dealer_.value_or(accepted.agreement.dealer());
    agreements_.insert_or_assign(accepted.agreement.id(), accepted.agreement);
  }
  void record(const event::Revoked& revoked) {
    revoked_.emplace(revoked.agreement, revoked.dealer);
  }
  void record(const event::Charged& charged) {
    spent_ += charged.epsilon;
    spent_under_[charged.agreement] += charged.epsilon;
    charges_.emplace(charged.query, charged);
  }
  void record(const event::Unpaid& unpaid) {
    unpaid_today_.at(unpaid.is_authentic() ? 1 : 0).emplace(unpaid.query, unpaid.denied);
  }
  void record(const event::Published& published) {
    published_.emplace(published.query, published.sum);
  }
  static void record(event::DayBegan /*tag*/) {}

  std::size_t entries_ = 0;
  Instant latest_time_{};
  Epsilon budget_;
  Epsilon spent_;
  std::map<Digest, Agreement> agreements_;
  std::map<Digest, Epsilon> spent_under_;
  std::map<Digest, event::Charged> charges_;
  std::map<Digest, Bytes> published_;
  std::optional<PublicKey> first_dealer_;
  std::array<std::set<std::pair<Digest, std::optional<Reason>>>, 2> unpaid_today_;
  /// With its signer, as a revocation may arrive before the agreement that names the true dealer.
  std::set<std::pair<Digest, PublicKey>> revoked_;
};

template <Ledger L>
Accounts accounts_of(L& ledger) {
  Accounts accounts;
  for (const auto& entry : entries_of(ledger)) accounts.apply(entry);
  return accounts;
}

}  // namespace hxai
