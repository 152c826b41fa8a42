#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include <hxai/accountant/bookkeeper.hpp>
#include <hxai/privacy/split.hpp>
#include <hxai/zone/local_sum.hpp>
#include <hxai/zone/noised_sum.hpp>

namespace hxai {

template <Ledger L>
class ShareAggregator;

/// One of the two organisations of split trust. Its ledger holds its secret key and its answers
/// together, so it cannot forget that it has answered and still open shares. A copy is the same
/// party, and threads may share it.
template <Ledger L>
class AggregatorParty {
 public:
  /// Without dealers, it keeps to the dealer of the first agreement that it accepts.
  explicit AggregatorParty(L ledger, std::vector<PublicKey> dealers = {}, Clock clock = system_now)
      : state_{std::make_shared<State>(
            Bookkeeper<L>{std::move(ledger), std::move(dealers), std::move(clock)})} {}

  const PublicKey& public_key() const { return state_->books.signing_key().public_key(); }

  void accept(const Agreement& agreement) const { state_->books.accept(agreement); }
  void revoke(const Revocation& revocation) const { state_->books.revoke(revocation); }

  /// Enrolment is not stored: give it again after a restart.
  void enrol(const std::string& zone, const PublicKey& household) const {
    const std::scoped_lock lock{state_->roll_mutex};
    state_->roll[zone].insert(household);
  }

  /// Why the entity may not ask this.
  std::optional<Denial> refusal(const Query& query) const {
    return state_->books.transact(
        [&](auto& transaction) { return state_->books.refusal(transaction, query); });
  }

  /// Its place among the query's aggregators. Throws InputError if it may not serve the query.
  std::size_t role_in(const Query& query) const {
    if (const auto denial = refusal(query))
      throw InputError{"the aggregator refuses: " + denial->message};
    const auto& keys = query.request().aggregators;
    if (!has_item(keys, public_key())) throw InputError{"the query does not name this aggregator"};
    return keys[0] == public_key() ? 0 : 1;
  }

  /// Throws InputError unless a household that is enrolled in the zone signed it.
  SecretShare open(ByteView sealed, const std::string& zone) const {
    SecretShare share = SecretShare::open(sealed, state_->opener, public_key());
    const std::shared_lock lock{state_->roll_mutex};
    const auto roll = state_->roll.find(zone);
    if (roll == state_->roll.end() || !roll->second.contains(share.household)) {
      throw InputError{"the share's household is not enrolled in the zone"};
    }
    return share;
  }

  /// What it published for a query, encoded.
  std::optional<Bytes> stored(const Query& query) const {
    return state_->books.transact([&](const auto& transaction) {
      const Bytes* sum = transaction.accounts->published(query);
      return sum != nullptr ? std::optional{*sum} : std::nullopt;
    });
  }

  /// The same under split trust, decoded.
  std::optional<NoisedSum> published(const Query& query) const {
    const auto sum = stored(query);
    return sum ? std::optional{NoisedSum::decode(*sum)} : std::nullopt;
  }

  /// Under local trust too it answers once, so that late households do not change an answer.
  Outcome<Bytes> publish(const Query& query, const LocalSum& sum) const {
    if (query.trust() != Trust::local) throw InputError{"the query is not under local trust"};
    return answer_once(query, sum, [&](Date /*today*/) { return sum.encode(); });
  }

 private:
  friend ShareAggregator<L>;

  const Opener& opener() const { return state_->opener; }

  /// Noises an exact sum of shares.
  Outcome<Bytes> publish(const Query& query, NoisedSum sum) const {
    return answer_once(query, sum, [&](Date today) {
      Randomness secure;
      add_aggregator_noise(sum.values, query.scope().mechanism, query.epsilon(), secure);
      sum.date = today;
      return sum.encode();
    });
  }

  /// Stores the answer before it returns. Asked again, it returns that first one.
  template <class Sum, class Answer>
  Outcome<Bytes> answer_once(const Query& query, const Sum& sum, const Answer& answer) const {
    const std::size_t households = sum.cohort.size();
    return state_->books.transact([&](auto& transaction) -> Outcome<Bytes> {
      if (auto denial = state_->books.refusal(transaction, query)) return *denial;
      if (const Bytes* first = transaction.accounts->published(query)) return *first;
      if (households < query.scope().min_cohort) {
        return Denial{Reason::cohort_too_small,
                      concat(counted(households, "household"),
                             " answered, and the minimum cohort is ", query.scope().min_cohort)};
      }
      Bytes bytes = answer(date_of(transaction.now));
      transaction.add(event::Published{query.id(), bytes});
      // An earlier version that still has this ledger open must not noise the same shares again.
      if (sum.earlier > 0) transaction.add(event::Published{query.earlier_id(), bytes});
      return bytes;
    });
  }

  struct State {
    explicit State(Bookkeeper<L> kept) : books{std::move(kept)}, opener{books.signing_key()} {}

    Bookkeeper<L> books;
    Opener opener;
    std::shared_mutex roll_mutex;
    std::map<std::string, std::unordered_set<PublicKey>> roll;
  };
  std::shared_ptr<State> state_;
};

}  // namespace hxai
