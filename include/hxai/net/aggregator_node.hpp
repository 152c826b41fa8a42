#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <hxai/net/aggregator_attempt.hpp>
#include <hxai/net/refusals.hpp>
#include <hxai/net/store.hpp>

namespace hxai::net {

/// An aggregator of one zone, under both trust models. What it takes is stored before it sends
/// anything that rests on it, so after a restart it goes on where it was.
template <DurableLedger L>
class AggregatorNode {
 public:
  /// For each agreement, so that one entity cannot crowd out another.
  static constexpr std::ptrdiff_t max_open_attempts = 8;
  static constexpr std::ptrdiff_t max_kept_attempts = 32;

  AggregatorNode(const Surroundings& surroundings, Store<L> store, Categories categories,
                 Catalogue parts = {})
      : postbox_{surroundings, store.ledger.signing_key()},
        party_{std::move(store.ledger), {surroundings.network.dealer}, surroundings.clock},
        shelf_{std::move(store.shelf)},
        categories_{std::move(categories)},
        parts_{std::move(parts)} {
    resume();
  }

  const Postbox& postbox() const { return postbox_; }

  std::vector<std::string> topics() const {
    const Network& network = postbox_.network();
    return {network.notice(Kind::revocation), network.notice(Kind::roster),
            network.inbox(postbox_.public_key())};
  }

  void receive(ByteView message) {
    const Envelope envelope = postbox_.sort(message);
    switch (envelope.heading().kind) {
      case Kind::revocation:
        party_.revoke(from_json_in<Revocation>(envelope.open()));
        break;
      case Kind::roster:
        take_roster(envelope);
        break;
      case Kind::query:
        take_query(envelope, envelope.heading().sent);
        break;
      case Kind::cohort:
      case Kind::wanted:
      case Kind::checks:
        attempt_of(envelope).take_from_peer(envelope, postbox_);
        break;
      case Kind::release:
      case Kind::share:
      case Kind::denial:
      case Kind::willing:
        drop_unless(roster_.contains(envelope.heading().sender), Drop::unenrolled);
        take_reply(envelope);
        break;
      default:
        throw Dropped{Drop::misaddressed};
    }
  }

  std::vector<Packet> tick() {
    store_news();
    std::vector<Packet> packets;
    report_refusals(packets);
    for (auto at = attempts_.begin(); at != attempts_.end();) {
      auto& [id, attempt] = *at;
      const bool was_open = attempt.is_open();
      const bool was_inviting = attempt.is_inviting();
      attempt.tick(postbox_, roster_, packets);
      if (attempt.is_inviting() && !was_inviting) {
        for (auto& [other_id, other] : attempts_) other.poll_again(postbox_);
      }
      const bool has_ended = attempt.has_ended(postbox_);
      if (has_ended && attempt.is_open())
        postbox_.log(id, "ended unanswered: the aggregators did not agree in time");
      if (was_open && (has_ended || !attempt.is_open())) shelf_.clear(call_row(id));
      if (was_open && attempt.has_answered()) forget_answers(attempt);
      at = has_ended ? attempts_.erase(at) : std::next(at);
    }
    return packets;
  }

 private:
  std::string row_of(const std::string& name) const {
    return postbox_.network().id().hex() + '/' + name;
  }
  std::string call_row(const Digest& call) const { return row_of("call/" + call.hex()); }
  /// Households have paid for these, so they wait for a later call until the query is answered.
  std::string answers_row(const Digest& query) const { return row_of("answers/" + query.hex()); }

  bool holds_answers(const Query& query) const {
    return shelf_.has(answers_row(query.id())) || shelf_.has(answers_row(query.earlier_id()));
  }

  void forget_answers(const AggregatorAttempt<L>& attempt) {
    const Query& query = attempt.call().query;
    for (const auto& id : {query.id(), query.earlier_id()}) shelf_.clear(answers_row(id));
  }

  void keep(std::string row, std::string name, const Envelope& envelope) {
    news_.push_back(
        {std::move(row), std::move(name), {envelope.bytes().begin(), envelope.bytes().end()}});
  }

  /// All in one commit, since each takes a trip to the disk.
  void store_news() {
    if (news_.empty()) return;
    shelf_.together([&] {
      for (const auto& [row, name, message] : news_) shelf_.put(row, name, message);
    });
    news_.clear();
  }

  /// The broker retains the whole list, for a dealer that is away. News goes at most once a second,
  /// and the list again each minute, in case it was lost.
  void report_refusals(std::vector<Packet>& packets) {
    for (auto& [id, attempt] : attempts_) {
      for (const auto& key : attempt.newly_refused()) {
        if (!refusals_.note(key, date_of(postbox_.now()))) continue;
        postbox_.log(id, "leaves out " + key.hex() + " for what it sent, and tells the dealer");
        has_new_refusals_ = true;
      }
    }
    const std::chrono::seconds pause{has_new_refusals_ ? 1 : 60};
    if (refusals_.households.empty() || postbox_.steady() < reported_ + pause) return;
    reported_ = postbox_.steady();
    refusals_.keep_enrolled(roster_);
    if (std::exchange(has_new_refusals_, false))
      shelf_.put(row_of("refusals"), "all", refusals_.encode());
    const Network& network = postbox_.network();
    packets.push_back({network.notice(Kind::refusals, postbox_.public_key().hex()),
                       postbox_.sign(Kind::refusals, network.dealer, {}, refusals_.encode()),
                       true});
  }

  void resume() {
    if (const auto stored = shelf_.find(row_of("refusals"), "all"))
      refusals_ = Refusals::decode(*stored);
    for (const auto& item : shelf_.items(row_of("roster"))) receive(item.message);
    for (const auto& [row, name, message] : shelf_.items(row_of("call/"))) {
      try {
        const Envelope envelope = postbox_.sort(message);
        // Its name is how far the entity's clock was ahead.
        take_query(envelope,
                   postbox_.now() + std::chrono::seconds{parse_number<int>(name).value_or(0)});
        if (!attempt_of(envelope).is_open()) shelf_.clear(row);
      } catch (const InputError&) {
        shelf_.clear(row);  // it ended meanwhile
      }
    }
  }

  /// Only an earlier version stored any under the earlier id, so no box can add one there.
  void recall_answers(AggregatorAttempt<L>& attempt, const Digest& query) {
    shelf_.for_each(answers_row(query), [&](const Shelf::Item& item) {
      try {
        const Envelope envelope{item.message};
        const PublicKey& household = envelope.heading().sender;
        // The second keeps a removed household's share, which the first may have summed already.
        if (!roster_.contains(household) && !attempt.is_second()) return;
        party_.enrol(postbox_.network().zone, household);
        attempt.take_reply(envelope, postbox_);
        if (query == attempt.call().query.earlier_id()) attempt.vouch_for(household);
      } catch (const InputError&) {
        return;  // under this call's floor
      }
    });
  }

  /// Both aggregators must choose the same, in whatever order calls reach them.
  void keep_latest_call_of(const Query& query) {
    std::map<std::pair<Instant, Digest>, AggregatorAttempt<L>*> open;
    for (auto& [id, attempt] : attempts_) {
      if (attempt.is_open() && attempt.call().query.id() == query.id())
        open[{attempt.call().opens, id}] = &attempt;
    }
    for (; open.size() > 1; open.erase(open.begin())) {
      open.begin()->second->give_way();
      shelf_.clear(call_row(open.begin()->first.second));
    }
  }

  void take_roster(const Envelope& envelope) {
    Roster roster = Roster::decode(envelope.open());
    drop_unless(roster.serial >= roster_.serial, Drop::replayed);
    if (roster.serial == roster_.serial) return;
    roster_ = std::move(roster);
    for (const auto& key : roster_.households) party_.enrol(postbox_.network().zone, key);
    keep(row_of("roster"), envelope.heading().sender.hex(), envelope);
    postbox_.log("the roster has " + counted(roster_.households.size(), "household"));
  }

  /// `stamp` is the time of its call now.
  void take_query(const Envelope& envelope, Instant stamp) {
    const Digest& id = envelope.heading().call;
    if (const auto known = attempts_.find(id); known != attempts_.end()) {
      drop_unless(envelope.heading().sender == known->second.call().agreement.entity().key,
                  Drop::unenrolled);
      envelope.open();
      known->second.remind();
      return;
    }
    const Call call = Call::open(envelope, postbox_.network(), parts_);
    drop_unless(call.opens - CallClock::slack <= stamp && stamp < call.ends(), Drop::replayed);
    drop_unless(has_item(call.aggregators(), postbox_.public_key()), Drop::misaddressed);
    make_room(call.agreement.id());
    postbox_.log(
        id, concat(quote(call.agreement.entity().name), " asks ", describe(call.query.request()),
                   ", under ", hxai::to_string(call.query.trust()), " trust"));
    auto& attempt = attempts_
                        .try_emplace(id, call, envelope.bytes(), categories_, party_, postbox_,
                                     CallClock{postbox_, stamp})
                        .first->second;
    store_news();
    keep_latest_call_of(attempt.call().query);
    if (attempt.has_answered()) forget_answers(attempt);
    if (attempt.is_open() && call.query.scope().sizes_for &&
        holds_answers({call.query.request().unsized(), {}}))
      attempt.decline_sizing();
    if (!attempt.is_open()) return;
    keep(call_row(id), concat((stamp - postbox_.now()).count()), envelope);
    for (const auto& query : {call.query.earlier_id(), call.query.id()})
      recall_answers(attempt, query);
  }

  /// A finished call can be forgotten, as its answer is in the ledger.
  void make_room(const Digest& agreement) {
    const auto count = [&](bool open) {
      return std::ranges::count_if(attempts_, [&](const auto& attempt) {
        return attempt.second.call().agreement.id() == agreement &&
               attempt.second.is_open() == open;
      });
    };
    drop_unless(count(true) < max_open_attempts, Drop::excess);
    if (count(false) < max_kept_attempts) return;
    std::erase_if(attempts_, [&](const auto& attempt) {
      return attempt.second.call().agreement.id() == agreement && !attempt.second.is_open();
    });
  }

  /// A refused answer is kept too, so that a restart does not take its box for a silent one.
  void take_reply(const Envelope& envelope) {
    auto& attempt = attempt_of(envelope);
    const bool is_taken = attempt.take_reply(envelope, postbox_);
    if (const Heading& heading = envelope.heading();
        heading.kind == Kind::release || heading.kind == Kind::share)
      keep(answers_row(attempt.call().query.id()), heading.sender.hex(), envelope);
    drop_unless(is_taken, Drop::impossible);
  }

  AggregatorAttempt<L>& attempt_of(const Envelope& envelope) {
    const auto found = attempts_.find(envelope.heading().call);
    drop_unless(found != attempts_.end(), Drop::replayed);
    return found->second;
  }

  Postbox postbox_;
  AggregatorParty<L> party_;
  Shelf shelf_;
  Categories categories_;
  Catalogue parts_;
  Roster roster_;
  std::map<Digest, AggregatorAttempt<L>> attempts_;
  std::vector<Shelf::Item> news_;
  Refusals refusals_;
  bool has_new_refusals_ = false;
  Instant reported_{};
};

}  // namespace hxai::net
