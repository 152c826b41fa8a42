#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hxai/agreement/ica_accountant.hpp>
#include <hxai/household/paid_release.hpp>
#include <hxai/net/call.hpp>
#include <hxai/net/offers.hpp>
#include <hxai/net/postbox.hpp>
#include <hxai/net/workbench.hpp>
#include <hxai/privacy/split.hpp>

namespace hxai::net {

struct BoxOptions {
  HouseholdPolicy policy;  ///< Its dealer and zone are set to the network's.
  /// What it allows itself for an explanation. It is public: declare it, and do not measure it on
  /// the household's own readings. Work that is not done by then becomes "no data".
  std::chrono::seconds work_time{10};
  /// For the household's eyes only: why an answer was "no data", or came from earlier readings.
  /// It is called on the thread that reads them.
  Log notes = log_nothing;
};

/// A household's Private Data Box on a network. When it pays and when it sends follow from the
/// second in which it was invited and from its declared work time, never from its readings.
template <DurableLedger L, Explainer E>
class BoxNode {
 public:
  static constexpr std::size_t max_rounds = 32;

  BoxNode(const Surroundings& surroundings, Store<L> store, const ReadingsSource& readings,
          E explainer, BoxOptions options)
      : postbox_{surroundings, store.ledger.signing_key()},
        bench_{readings, std::move(explainer)},
        accountant_{within(surroundings.network, std::move(options.policy)),
                    std::move(store.ledger), surroundings.clock},
        shelf_{std::move(store.shelf)},
        work_time_{options.work_time},
        notes_{std::move(options.notes)} {
    if (work_time_.count() < 1 || work_time_ > Call::longest)
      throw InputError{"a work time is from a second to a day"};
  }

  const Postbox& postbox() const { return postbox_; }

  /// For the household alone: how long this lasts depends on its readings.
  bool is_working() const { return !bench_.is_idle() || !untold_.empty(); }

  std::vector<std::string> topics() const {
    const Network& network = postbox_.network();
    return {network.notice(Kind::revocation), network.notice(Kind::agreement),
            network.inbox(postbox_.public_key())};
  }

  void receive(ByteView message) {
    const Envelope envelope = postbox_.sort(message);
    const Kind kind = envelope.heading().kind;
    if (kind == Kind::agreement) {
      take_offer(envelope);
    } else if (kind == Kind::revocation) {
      accountant_.revoke(from_json_in<Revocation>(envelope.open()));
    } else {
      drop_unless(kind == Kind::invitation, Drop::misaddressed);
      take_invitation(envelope);
    }
  }

  /// The first tick of a second only sends, so that drawing noise delays no message.
  std::vector<Packet> tick() {
    const Instant now = postbox_.now();
    std::erase_if(rounds_, [&](const auto& round) { return now >= round.second.call.closes; });
    if (now != std::exchange(second_, now)) return replies();
    work();
    for (auto& [id, round] : rounds_) {
      if (round.is_due() && now >= *round.pay_at) pay(id, round, now);
    }
    return {};
  }

 private:
  struct Round {
    Call call;
    std::array<std::optional<Instant>, 2> invited{};  ///< By role, as each last dated it.
    std::array<bool, 2> owed{};
    std::optional<Layout> layout{};
    std::optional<Instant> pay_at{};
    bool needs_work = false;
    std::optional<Statistic> statistic{};
    std::optional<Outcome<std::array<Bytes, 2>>> reply{};  ///< By role.

    bool is_due() const { return pay_at && !reply; }
    bool awaits(const Digest& query) const { return is_due() && call.query.id() == query; }
  };

  static HouseholdPolicy within(const Network& network, HouseholdPolicy policy) {
    policy.dealers = {network.dealer};
    policy.zone = network.zone;
    return policy;
  }

  void take_offer(const Envelope& envelope) {
    const auto offer = from_json_in<Agreement>(envelope.open());
    drop_unless(offer.dealer() == postbox_.network().dealer && offer.authentic(), Drop::forged);
    const std::string id = offer.id().hex();
    const auto known = shelf_.find(offers_row, id);
    if (known && from_json_in<Agreement>(Envelope{*known}.open()).revision() >= offer.revision())
      return;
    shelf_.put(offers_row, id, envelope.bytes());
    postbox_.log(
        concat("agreement ", id.substr(0, 16), " is offered, for ", quote(offer.entity().name)));
  }

  void take_invitation(const Envelope& envelope) {
    const Heading& heading = envelope.heading();
    const ByteView body = envelope.open();
    const Instant now = postbox_.now();
    auto known = rounds_.find(heading.round);
    const Call call = known != rounds_.end() ? known->second.call
                                             : Call::open(Envelope{body}, postbox_.network(), now);
    const auto aggregators = call.aggregators();
    const auto role = static_cast<std::size_t>(std::ranges::find(aggregators, heading.sender) -
                                               aggregators.begin());
    drop_unless(role < aggregators.size(), Drop::unenrolled);
    drop_unless(now < call.closes, Drop::replayed);
    if (known == rounds_.end()) {
      drop_unless(call.round() == heading.round, Drop::forged);
      make_room();
      known = rounds_.emplace(heading.round, Round{call}).first;
    }
    Round& round = known->second;
    drop_unless(heading.sent > round.invited.at(role), Drop::replayed);
    round.invited.at(role) = heading.sent;
    round.owed.at(role) = true;
    if (!round.reply && !round.pay_at) decide(heading.round, round, now);
  }

  /// A round that is not being worked on can be forgotten: the ledger has all that matters.
  void make_room() {
    enum class Worth : std::uint8_t { settled, half_invited, unsent, due };
    if (rounds_.size() < max_rounds) return;
    const auto worth = [](const auto& entry) {
      const Round& round = entry.second;
      if (!round.reply) return round.pay_at ? Worth::due : Worth::half_invited;
      return *round.reply && (round.owed[0] || round.owed[1]) ? Worth::unsent : Worth::settled;
    };
    const auto least = std::ranges::min_element(rounds_, {}, worth);
    drop_unless(worth(*least) != Worth::due, Drop::excess);
    rounds_.erase(least);
  }

  /// It pays only once every aggregator has invited it, and if the answer can still count.
  void decide(const Digest& id, Round& round, Instant now) {
    const Query& query = round.call.query;
    const auto layout = bench_.layout_of(query);
    const auto misfit = layout ? round.call.misfit(*layout, "the box") : layout.denial();
    const auto quote = misfit ? accountant_.refuse(query, *misfit) : accountant_.consider(query);
    if (!quote) return deny(id, round, quote.denial());
    round.layout = *layout;
    if (quote->stored) {
      round.pay_at = now;
      return;
    }
    if (query.trust() == Trust::split && !(round.invited[0] && round.invited[1])) return;

    // Another call of this query may be under way, and one payment answers both.
    const auto twin = std::ranges::find_if(
        rounds_, [&](const auto& other) { return other.second.awaits(query.id()); });
    if (twin != rounds_.end() && *twin->second.pay_at + last_seconds <= round.call.closes) {
      round.pay_at = twin->second.pay_at;
      round.needs_work = twin->second.needs_work;
      round.statistic = twin->second.statistic;
      round.layout = twin->second.layout;
      return;
    }

    Instant free_from = now + std::chrono::seconds{1};
    for (const auto& [other_id, other] : rounds_)
      free_from = std::max(free_from, other.pay_at.value_or(now));
    const Instant pay_at = free_from + work_time_;
    if (pay_at + last_seconds > round.call.closes) {
      return deny(id, round,
                  {Reason::expired, concat("the round closes too soon for a box that works for ",
                                           work_time_.count(), " s")});
    }
    round.pay_at = pay_at;
    round.needs_work = true;
  }

  void deny(const Digest& id, Round& round, const Denial& denial) const {
    postbox_.log(id, "denied: " + denial.message);
    round.reply = denial;
  }

  void work() {
    if (const auto done = bench_.collect()) {
      if (done->is_stale)
        untold_.emplace_back("the readings could not be read again, so earlier ones serve");
      for (auto& [id, round] : rounds_) {
        if (!round.awaits(done->query)) continue;
        round.statistic = done->statistic;
        round.layout = done->layout;
        round.needs_work = false;
      }
    }
    if (!bench_.is_idle()) return;

    const auto next = std::ranges::min_element(rounds_, {}, [](const auto& round) {
      return round.second.needs_work ? *round.second.pay_at : Instant::max();
    });
    if (next != rounds_.end() && std::exchange(next->second.needs_work, false)) {
      bench_.start(next->second.call.query, *next->second.layout);
    } else if (!untold_.empty()) {
      bench_.tell(notes_, std::exchange(untold_, {}));
    } else if (second_ >= next_check_) {
      next_check_ = second_ + check_every;
      bench_.check();
    }
  }

  void pay(const Digest& id, Round& round, Instant now) {
    const Query& query = round.call.query;
    round.needs_work = false;
    if (now + std::chrono::seconds{1} >= round.call.closes)
      return deny(id, round, {Reason::expired, "the round has closed"});

    bool charged = false;
    const auto values = [&]() -> Eigen::VectorXd {
      charged = true;
      const Statistic statistic = round.statistic.value_or(Statistic{{}, "the work time ran out"});
      if (statistic.failure)
        untold_.push_back("sent \"no data\" for " + describe(query.request()) + ": " +
                          *statistic.failure);
      return statistic.values;
    };
    const bool is_split = query.trust() == Trust::split;
    const auto paid =
        is_split ? paid_release(accountant_, SplitSummarizer{}, query, *round.layout, values)
                 : paid_release(accountant_, LaplaceSummarizer{}, query, *round.layout, values);
    round.statistic.reset();
    if (!paid) return deny(id, round, paid.denial());
    round.reply = is_split ? Release<SharesPayload>::decode(*paid).payload().sealed
                           : std::array{*paid, Bytes{}};
    postbox_.log(id,
                 concat(charged ? "answers " : "repeats its stored answer to ",
                        describe(query.request()), "; epsilon ", accountant_.left(), " is left"));
  }

  std::vector<Packet> replies() {
    std::vector<Packet> packets;
    for (auto& [id, round] : rounds_) {
      for (std::size_t role = 0; round.reply && role < round.owed.size(); ++role) {
        if (!std::exchange(round.owed.at(role), false)) continue;
        const auto& reply = *round.reply;
        const Kind answer = round.call.query.trust() == Trust::split ? Kind::share : Kind::release;
        packets.push_back(
            postbox_.letter(reply ? answer : Kind::denial, round.call.aggregators()[role], id,
                            reply ? reply->at(role) : body_of(json_of(reply.denial()))));
      }
    }
    return packets;
  }

  /// So that the owner hears of a fault in the readings before a query meets it.
  static constexpr std::chrono::hours check_every{1};
  /// One to pay in, and one for the answer to travel.
  static constexpr std::chrono::seconds last_seconds{2};

  Postbox postbox_;
  Workbench<E> bench_;
  IcaAccountant<L> accountant_;
  Shelf shelf_;
  std::chrono::seconds work_time_;
  Log notes_;
  std::vector<std::string> untold_;
  std::map<Digest, Round> rounds_;
  Instant second_{};
  Instant next_check_ = postbox_.now() + check_every;
};

}  // namespace hxai::net
