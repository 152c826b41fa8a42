#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include <hxai/net/call.hpp>
#include <hxai/net/collection.hpp>
#include <hxai/net/invitations.hpp>
#include <hxai/net/postbox.hpp>
#include <hxai/zone/sizing.hpp>

namespace hxai::net {

/// One call at one aggregator. It invites each enrolled household again and again until that one
/// has replied, and so outlasts lost messages and boxes that were offline.
template <Ledger L>
class AggregatorRound {
 public:
  /// `message` is the entity's own, which invitations pass on.
  AggregatorRound(Call call, ByteView message, const Categories& categories,
                  const AggregatorParty<L>& party)
      : call_{std::move(call)},
        id_{call_.round()},
        message_{message.begin(), message.end()},
        is_second_{call_.aggregators().front() != party.public_key()},
        invitations_{call_.closes - call_.opens, message.size()} {
    try {
      party.accept(call_.agreement);
      if (const auto refusal = party.refusal(call_.query)) {
        sum_ = *refusal;
      } else if (const auto misfit = call_.misfit({categories, call_.query}, "the aggregator")) {
        sum_ = *misfit;
      } else if (const auto stored = party.stored(call_.query)) {
        sum_ = *stored;
        turnout_.stored = true;
      } else if (is_sizing() && party.stored({call_.query.request().unsized(), {}})) {
        decline_sizing();
      } else {
        collection_.emplace(categories, call_.query, party);
      }
    } catch (const InputError& error) {
      const auto refusal = party.refusal(call_.query);
      sum_ = Denial{refusal ? refusal->reason : Reason::out_of_scope, error.what()};
    }
  }

  const Call& call() const { return call_; }
  bool is_second() const { return is_second_; }
  bool is_open() const { return !sum_; }
  bool has_answered() const { return sum_ && *sum_; }

  /// Only one call of a query collects, or the other would have boxes pay after the answer is
  /// final.
  void give_way() {
    sum_ = Denial{Reason::expired, "a later call of the same query took this one's place"};
  }

  void decline_sizing() {
    sum_ = Denial{Reason::not_sized, "households have paid for the query with no sizing"};
  }

  /// The entity asks again, so it has not heard.
  void remind() { reminded_ = true; }

  /// From an enrolled household.
  void take_reply(const Envelope& envelope, const Postbox& postbox) {
    const Heading& heading = envelope.heading();
    drop_unless(is_open() && !replied_.contains(heading.sender), Drop::replayed);
    const Bytes body = postbox.open(envelope);
    if (heading.kind == Kind::denial) {
      turnout_.denials.add(denial_from(json_in(body)));
    } else {
      try {
        collection_->add(heading.kind, heading.sender, body);
      } catch (const Impossible&) {
        replied_.insert(heading.sender);  // so that the round does not wait for it
        throw Dropped{Drop::impossible};
      }
    }
    replied_.insert(heading.sender);
  }

  void take_cohort(const Envelope& envelope, const Postbox& postbox) {
    drop_unless(is_split() && envelope.heading().sender == peer(), Drop::unenrolled);
    Offer offer = Offer::decode(postbox.open(envelope));
    if (is_second_ && !offer.is_published) throw InputError{"the first aggregator makes no offers"};
    if (is_open() && (!theirs_ || offer.reports.size() > theirs_->reports.size()))
      theirs_ = std::move(offer);
    reminded_ = reminded_ || !is_second_;
    tried_with_.reset();
  }

  void tick(const Postbox& postbox, const Roster& roster, std::vector<Packet>& packets) {
    const Instant now = postbox.now();
    if (is_open()) collect(postbox, roster, now, packets);
    if (is_open() || (!results_.empty() && (!reminded_ || now == told_))) return;
    if (results_.empty()) conclude(postbox, roster);
    packets.insert(packets.end(), results_.begin(), results_.end());
    reminded_ = false;
    told_ = now;
  }

 private:
  bool is_split() const { return call_.query.trust() == Trust::split; }
  bool is_sizing() const { return call_.query.scope().sizes_for.has_value(); }
  const PublicKey& peer() const { return call_.query.request().aggregators.at(is_second_ ? 0 : 1); }

  void collect(const Postbox& postbox, const Roster& roster, Instant now,
               std::vector<Packet>& packets) {
    const auto& households = roster.households;
    // Too few would pay for nothing.
    const bool is_enough = households.size() >= call_.query.scope().min_cohort;
    if (is_sizing() && is_enough && !std::exchange(has_begun_, true) && replied_.empty() &&
        !is_worth_sizing(call_.query.request(), households.size())) {
      sum_ = Denial{Reason::not_sized, "with so few households, noise would hide their sizes"};
      return;
    }
    const auto has_replied = [&](const PublicKey& key) { return replied_.contains(key); };
    const bool is_over =
        now >= call_.closes || (is_enough && replied_.size() >= households.size() &&
                                std::ranges::all_of(households, has_replied));

    if (!is_over && is_enough) {
      for (const auto& key : invitations_.due(roster, now, has_replied)) {
        packets.push_back(postbox.letter(Kind::invitation, key, id_, message_));
      }
    }
    if (!is_split()) {
      if (is_over) sum_ = collection_->publish();
    } else if (theirs_ && (is_second_ || is_over) &&
               std::exchange(tried_with_, replied_.size()) != replied_.size()) {
      sum_ = collection_->publish(*theirs_);
    }
    if (is_open() && theirs_ && theirs_->is_published &&
        now + std::chrono::seconds{2} >= call_.ends()) {
      sum_ = Denial{Reason::not_published,
                    "the second aggregator lacks shares that the first has summed"};
    }
    if (is_open() && is_second_ && is_over && now != std::exchange(offered_, now)) {
      packets.push_back(postbox.letter(Kind::cohort, peer(), id_, collection_->offer().encode()));
    }
  }

  void conclude(const Postbox& postbox, const Roster& roster) {
    turnout_.enrolled = roster.households.size();
    results_.push_back(postbox.letter(Kind::estimate, call_.agreement.entity().key, id_,
                                      Verdict{turnout_, *sum_}.encode()));
    if (*sum_ && is_split() && !is_second_) {
      results_.push_back(postbox.letter(Kind::cohort, peer(), id_,
                                        Offer{NoisedSum::decode(**sum_).cohort, true}.encode()));
    }
    postbox.log(
        id_, *sum_ ? concat(turnout_.stored ? "repeats its stored answer" : "answers", ", after ",
                            counted(replied_.size(), "message"), " from households")
                   : "no answer: " + sum_->denial().message);
    collection_.reset();
    replied_ = {};
    theirs_.reset();
  }

  Call call_;
  Digest id_;
  Bytes message_;
  bool is_second_;
  Invitations invitations_;

  std::optional<Collection<L>> collection_;
  std::unordered_set<PublicKey> replied_;
  Turnout turnout_;

  Instant offered_{};
  std::optional<Offer> theirs_;
  std::optional<std::size_t> tried_with_;  ///< So many replies, to agree on `theirs_`.

  std::optional<Outcome<Bytes>> sum_;
  std::vector<Packet> results_;
  bool has_begun_ = false;
  bool reminded_ = false;
  Instant told_{};
};

}  // namespace hxai::net
