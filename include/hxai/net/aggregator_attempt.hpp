#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/net/attendance.hpp>
#include <hxai/net/call.hpp>
#include <hxai/net/call_clock.hpp>
#include <hxai/net/invitations.hpp>
#include <hxai/net/peer.hpp>
#include <hxai/net/postbox.hpp>
#include <hxai/zone/collector.hpp>
#include <hxai/zone/sizing.hpp>

namespace hxai::net {

/// One call at one aggregator. It polls the enrolled households, and invites them only once enough
/// would answer. It asks each again and again until that one has replied, and so outlasts lost
/// messages and boxes that were offline.
template <Ledger L>
class AggregatorAttempt {
 public:
  /// `message` is the entity's own, which invitations pass on.
  AggregatorAttempt(Call call, ByteView message, const Categories& categories,
                    const AggregatorParty<L>& party, const Postbox& postbox, CallClock clock)
      : clock_{clock},
        call_{std::move(call)},
        id_{call_.id()},
        message_{message.begin(), message.end()},
        is_second_{call_.aggregators().front() != party.public_key()},
        invitations_{call_.closes - call_.opens, message.size()} {
    if (is_split()) peer_.emplace(call_.aggregators().at(is_second_ ? 0 : 1), is_second_, id_);
    if (is_stopped_by_clock(postbox)) return;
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
        collector_.emplace(categories, call_.query, party, call_.weighting);
      }
    } catch (const InputError& error) {
      const auto refusal = party.refusal(call_.query);
      sum_ = Denial{refusal ? refusal->reason : Reason::out_of_scope, error.what()};
    }
  }

  const Call& call() const { return call_; }
  bool has_ended(const Postbox& postbox) const {
    return clock_.of_call(postbox.steady()) >= call_.ends();
  }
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

  bool is_inviting() const { return is_inviting_; }

  /// Another call has begun to invite, so boxes may have less budget and time than they said.
  void poll_again(const Postbox& postbox) {
    if (is_inviting_) return;
    polls_count_from_ = postbox.steady() + std::chrono::seconds{2};
    attendance_.forget_willing();
    invitations_.restart(clock_.of_call(polls_count_from_));
  }

  /// The entity asks again, so it has not heard.
  void remind() { reminded_ = true; }

  /// From an enrolled household. False for an answer that is refused on arrival.
  bool take_reply(const Envelope& envelope, const Postbox& postbox) {
    const Heading& heading = envelope.heading();
    const bool is_answer = heading.kind == Kind::release || heading.kind == Kind::share;
    if (is_answer && attendance_.has_answer_of(heading.sender)) check_repeat(envelope, postbox);
    drop_unless(is_open() && !(peer_ && peer_->is_settled()), Drop::replayed);
    drop_unless(!attendance_.has_replied(heading.sender), Drop::replayed);
    const Bytes body = postbox.open(envelope);
    if (heading.kind == Kind::willing) {
      drop_unless(postbox.steady() >= polls_count_from_, Drop::replayed);
      attendance_.add_willing(heading.sender, Willing::decode(body));
      return true;
    }
    if (!is_answer) {
      turnout_.denials.add(denial_from(json_in(body)));
      attendance_.add_reply(heading.sender, std::nullopt);
      return true;
    }
    drop_unless(heading.kind == call_.answer_kind(), Drop::misaddressed);
    const bool is_taken = take_answer(heading.sender, body);
    // A refusal counts as a reply, so that the call does not wait for it.
    attendance_.add_reply(heading.sender, is_taken ? std::optional<ByteView>{body} : std::nullopt);
    return is_taken;
  }

  /// For an answer that was stored before there were proofs.
  void vouch_for(const PublicKey& household) {
    if (is_split()) collector_->shares().vouch_for(household);
  }

  void take_from_peer(const Envelope& envelope, const Postbox& postbox) {
    const Kind kind = envelope.heading().kind;
    drop_unless(peer_ && envelope.heading().sender == peer_->key(), Drop::unenrolled);
    const Bytes body = postbox.open(envelope);
    if (is_open() && peer_->hear(kind, body, collector_->shares())) tried_with_.reset();
    reminded_ = reminded_ || (kind == Kind::cohort && !is_second_);
  }

  /// All that it has left out for what they sent, but none unless there are more than last time.
  std::set<PublicKey> newly_refused() {
    if (!collector_) return {};
    const auto& refused = collector_->refused();
    return std::exchange(told_refused_, refused.size()) < refused.size() ? refused
                                                                         : std::set<PublicKey>{};
  }

  void tick(const Postbox& postbox, const Roster& roster, std::vector<Packet>& packets) {
    const Instant now = clock_.of_call(postbox.steady());
    if (is_open()) screen(roster);
    if (is_open() && !is_inviting_) poll(postbox, roster, now, packets);
    if (is_open() && is_inviting_) collect(postbox, roster, now, packets);
    if (is_open() || (!results_.empty() && (!reminded_ || now == told_))) return;
    if (results_.empty()) conclude(postbox, roster);
    packets.insert(packets.end(), results_.begin(), results_.end());
    reminded_ = false;
    told_ = now;
  }

 private:
  bool is_split() const { return call_.query.trust() == Trust::split; }
  bool is_sizing() const { return call_.query.scope().sizes_for.has_value(); }

  /// Nothing goes on the record under a date that may be wrong.
  bool is_stopped_by_clock(const Postbox& postbox) {
    if (auto fault = clock_.fault(postbox, "the aggregator")) sum_ = *std::move(fault);
    return !is_open();
  }

  /// False if no honest box could have sent it.
  bool take_answer(const PublicKey& household, ByteView body) {
    try {
      collector_->add(household, body);
      return !is_split() || !collector_->refused().contains(household);
    } catch (const NotItsOwn&) {
      throw Dropped{Drop::forged};
    } catch (const Impossible&) {
      return false;
    } catch (const OtherCategories&) {
      throw;  // it may have paid before the zone's list changed
    } catch (const InputError&) {
      // It signed the message, so a share that does not open is its own doing.
      if (!is_split()) throw;
      collector_->shares().refuse(household);
      return false;
    }
  }

  /// A box repeats its stored answer byte for byte, so another one means that there are two boxes.
  void check_repeat(const Envelope& envelope, const Postbox& postbox) {
    const PublicKey& household = envelope.heading().sender;
    if (!attendance_.is_contradicted_by(household, postbox.open(envelope))) return;
    ++turnout_.doubled;
    postbox.log(id_, "two different answers from " + household.hex() +
                         ": its folder was copied or restored, and the first counts");
    throw Dropped{Drop::doubled};
  }

  void refuse_as_too_few(std::size_t count, std::string_view are) {
    sum_ = Denial{Reason::cohort_too_small,
                  concat(counted(count, "household"), are, ", and the minimum cohort is ",
                         call_.query.scope().min_cohort, ", so ",
                         attendance_.answers() > 0 ? "no more were" : "none was", " asked to pay")};
  }

  /// What the roster alone decides, once there is one.
  void screen(const Roster& roster) {
    if (roster.serial == 0 || std::exchange(is_screened_, true)) return;
    const std::size_t enrolled = roster.households.size();
    if (std::max(enrolled, attendance_.answers()) < call_.query.scope().min_cohort) {
      refuse_as_too_few(enrolled, " enrolled");
    } else if (is_sizing() && attendance_.replies() == 0 &&
               !is_worth_sizing(call_.query.request(), enrolled)) {
      sum_ = Denial{Reason::not_sized, "with so few households, noise would hide their sizes"};
    }
  }

  /// Sends the call to those that are not done. False if there are none, or it is too late.
  template <class IsDone>
  bool ask(Kind kind, std::size_t done, const IsDone& is_done, const Postbox& postbox,
           const Roster& roster, Instant now, std::vector<Packet>& packets) {
    const auto& households = roster.households;
    if (now >= call_.closes ||
        (is_screened_ && done >= households.size() && std::ranges::all_of(households, is_done)))
      return false;
    for (const auto& key : invitations_.due(roster, now, is_done)) {
      packets.push_back(postbox.letter(kind, key, id_, message_, now));
      ++sent_;
    }
    return true;
  }

  /// Whoever pays alone is a cohort of one, so that needs no poll.
  void poll(const Postbox& postbox, const Roster& roster, Instant now,
            std::vector<Packet>& packets) {
    const std::size_t needed = call_.query.scope().min_cohort;
    const Instant all_reached =
        now + invitations_.time_for(std::min(sent_, roster.households.size()));
    if (needed == 1 ||
        (attendance_.voices() >= needed && attendance_.expected(all_reached) >= needed)) {
      is_inviting_ = true;
      invitations_.restart(now);
      return;
    }
    const auto has_spoken = [&](const PublicKey& key) { return attendance_.has_spoken(key); };
    if (!ask(Kind::poll, attendance_.voices(), has_spoken, postbox, roster, now, packets)) {
      const std::size_t willing = attendance_.expected(Instant::min());
      refuse_as_too_few(willing,
                        willing < needed ? " would answer" : " would answer, but not all in time");
      turnout_.silent =
          roster.households.size() - std::min(roster.households.size(), attendance_.voices());
    }
  }

  void collect(const Postbox& postbox, const Roster& roster, Instant now,
               std::vector<Packet>& packets) {
    const auto has_replied = [&](const PublicKey& key) { return attendance_.has_replied(key); };
    const bool is_over =
        !ask(Kind::invitation, attendance_.replies(), has_replied, postbox, roster, now, packets);
    const std::optional<CohortProposal> none;
    const auto& theirs = peer_ ? peer_->proposal() : none;
    const bool is_time = peer_ ? theirs && (is_second_ || is_over) : is_over;
    if (is_time && peer_ && !is_second_) peer_->settle();
    if (is_time && std::exchange(tried_with_, attendance_.replies()) != attendance_.replies() &&
        !is_stopped_by_clock(postbox))
      sum_ = collector_->publish(theirs);
    if (is_open() && theirs && theirs->is_published &&
        now + std::chrono::seconds{2} >= call_.ends()) {
      sum_ = Denial{Reason::not_published,
                    "the second aggregator lacks shares that the first has summed"};
    }
    if (is_open() && peer_) peer_->tell(collector_->shares(), is_over, postbox, packets);
  }

  void conclude(const Postbox& postbox, const Roster& roster) {
    turnout_.enrolled = roster.households.size();
    turnout_.paid = *sum_ ? 0 : attendance_.answers();
    results_.push_back(postbox.letter(Kind::estimate, call_.agreement.entity().key, id_,
                                      Verdict{turnout_, *sum_}.encode()));
    if (*sum_ && is_split() && !is_second_) {
      results_.push_back(postbox.letter(Kind::cohort, peer_->key(), id_,
                                        CohortProposal::of(NoisedSum::decode(**sum_)).encode()));
    }
    postbox.log(
        id_, *sum_ ? concat(turnout_.stored ? "repeats its stored answer" : "answers", ", after ",
                            counted(attendance_.replies(), "message"), " from households")
                   : "no answer: " + sum_->denial().message);
    collector_.reset();
    if (peer_) peer_->forget();
  }

  CallClock clock_;
  Call call_;
  Digest id_;
  Bytes message_;
  bool is_second_;
  Invitations invitations_;

  std::optional<Collector<L>> collector_;
  Attendance attendance_;
  Turnout turnout_;

  std::optional<Peer> peer_;
  std::optional<std::size_t> tried_with_;  ///< So many replies, to agree with the peer.

  std::optional<Outcome<Bytes>> sum_;
  std::vector<Packet> results_;
  std::size_t sent_ = 0;  ///< Polls and invitations.
  std::size_t told_refused_ = 0;
  Instant polls_count_from_{};
  bool is_screened_ = false;
  bool is_inviting_ = false;
  bool reminded_ = false;
  Instant told_{};
};

}  // namespace hxai::net
