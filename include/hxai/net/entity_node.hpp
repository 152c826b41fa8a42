#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include <hxai/accountant/alternatives.hpp>
#include <hxai/json/estimate.hpp>
#include <hxai/net/call.hpp>
#include <hxai/net/postbox.hpp>
#include <hxai/zone/collector.hpp>

namespace hxai::net {

struct Answer {
  Outcome<ZoneEstimate> estimate;
  std::optional<Turnout> turnout{};  ///< None if no aggregator replied.
};

inline std::ostream& operator<<(std::ostream& out, const Answer& answer) {
  if (answer.estimate) {
    out << *answer.estimate;
  } else {
    out << "No answer: " << answer.estimate.denial() << ".\n";
    if (!answer.turnout)
      out << "If any household has answered, this same query, asked again, reuses that.\n";
  }
  return answer.turnout ? out << *answer.turnout : out;
}

inline void to_json(Json& json, const Answer& answer) {
  json = answer.estimate ? Json(*answer.estimate)
                         : Json{{"households", 0}, {"refusal", json_of(answer.estimate.denial())}};
  if (answer.turnout) json.update(Json(*answer.turnout));
}

/// An entity, for the length of one call. It keeps nothing: after a crash, ask again.
class EntityNode {
 public:
  /// Throws InputError for a call that no aggregator would take.
  EntityNode(Surroundings surroundings, const SigningKey& key, Categories categories, Call call)
      : postbox_{std::move(surroundings), key},
        categories_{std::move(categories)},
        call_{std::move(call)},
        id_{call_.id()} {
    call_.check();
    if (call_.agreement.dealer() != postbox_.network().dealer || !call_.agreement.authentic()) {
      throw InputError{"the agreement is not signed by the network's dealer"};
    }
    if (call_.agreement.entity().key != key.public_key())
      throw InputError{"the agreement is for another entity's key"};
    if (const auto misfit = call_.misfit({categories_, call_.query}, "the call"))
      throw InputError{misfit->message};
    aggregators_ = call_.aggregators();
    verdicts_.resize(aggregators_.size());
  }

  /// Set by the end of the call at the latest.
  const std::optional<Answer>& answer() const { return answer_; }

  const Postbox& postbox() const { return postbox_; }
  std::vector<std::string> topics() const {
    return {postbox_.network().inbox(postbox_.public_key())};
  }

  void receive(ByteView message) {
    const Envelope envelope = postbox_.sort(message);
    const Heading& heading = envelope.heading();
    drop_unless(heading.kind == Kind::estimate, Drop::misaddressed);
    const auto role = static_cast<std::size_t>(std::ranges::find(aggregators_, heading.sender) -
                                               aggregators_.begin());
    drop_unless(role < aggregators_.size(), Drop::unenrolled);
    drop_unless(heading.call == id_ && !verdicts_[role] && !answer_, Drop::replayed);
    const Verdict& verdict = verdicts_[role].emplace(Verdict::decode(postbox_.open(envelope)));
    if (!verdict.sum) {
      answer_ = {with_alternative(verdict.sum.denial()), verdict.turnout};
    } else if (verdicts_.front() && verdicts_.back()) {
      answer_ = {estimate_from(categories_, call_.query,
                               {*verdicts_.front()->sum, *verdicts_.back()->sum}),
                 verdicts_.front()->turnout};
    }
  }

  std::vector<Packet> tick() {
    const Instant now = postbox_.steady();
    if (answer_ || now == std::exchange(second_, now)) return {};
    const Bytes message = postbox_.sign(Kind::query, {}, id_, call_.encode(), now);
    std::vector<Packet> packets;
    std::vector<std::string> silent;
    for (std::size_t role = 0; role < aggregators_.size(); ++role) {
      // One that has answered and restarted since must know the call, to tell the other its
      // cohort.
      if (!verdicts_[role] || (now - call_.opens).count() % 4 == 0)
        packets.push_back({postbox_.network().inbox(aggregators_[role]), message});
      if (!verdicts_[role]) silent.push_back(aggregators_[role].hex().substr(0, 16));
    }
    if (now < call_.ends()) return packets;
    answer_ = {Denial{Reason::not_published,
                      "the call ended with no word from aggregator " + join(silent, " or ") +
                          (silent.size() > 1 ? ", each of which waits for the other" : "")}};
    return {};
  }

 private:
  /// What the agreement rules out, the entity can work out itself.
  Denial with_alternative(const Denial& refusal) const {
    const Request& request = call_.query.request();
    const auto own =
        denial_by(call_.agreement.terms(), request.scope.sizes_for ? request.unsized() : request);
    return own && own->reason == refusal.reason ? *own : refusal;
  }

  Postbox postbox_;
  Categories categories_;
  Call call_;
  Digest id_;

  std::vector<PublicKey> aggregators_;
  std::vector<std::optional<Verdict>> verdicts_;
  std::optional<Answer> answer_;
  Instant second_{};
};

}  // namespace hxai::net
