#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <hxai/agreement/dealer.hpp>
#include <hxai/net/offers.hpp>
#include <hxai/net/postbox.hpp>
#include <hxai/net/refusals.hpp>
#include <hxai/net/store.hpp>

namespace hxai::net {

struct DealerOptions {
  DealerPolicy policy{};
  std::chrono::seconds repeat = std::chrono::minutes{10};  ///< In case the broker lost a notice.
};

/// The dealer of one zone. What it signs is stored first, so one process may sign while
/// another announces. It listens to the aggregators' refusals, and to its own notices, to get back
/// any that it has lost.
template <DurableLedger L>
class DealerNode {
 public:
  DealerNode(Surroundings surroundings, Store<L> store, DealerOptions options = {})
      : postbox_{std::move(surroundings), store.ledger.signing_key()},
        dealer_{std::move(options.policy), store.ledger.signing_key()},
        shelf_{std::move(store.shelf)},
        repeat_{options.repeat} {
    if (postbox_.network().dealer != dealer_.public_key())
      throw InputError{"the network has another dealer"};
  }

  Roster roster() const {
    const auto stored = shelf_.find(row_of(Kind::roster), "all");
    return stored ? Roster::decode(Envelope{*stored}.open()) : Roster{};
  }

  /// Throws InputError, and changes nothing, for what is no key or is not there to remove.
  Roster enrol(const std::vector<PublicKey>& joining, const std::vector<PublicKey>& leaving = {}) {
    for (const auto& key : joining) check_key(key);
    Roster next;
    shelf_.together([&] {
      next = roster();
      if (next.serial == 0 && shelf_.is_rebuilt()) {
        throw InputError{
            "the roster was lost. Run the dealer, which gets it back from the broker; or enrol "
            "every box again, with --new-roster"};
      }
      std::set<PublicKey> keys{next.households.begin(), next.households.end()};
      keys.insert(joining.begin(), joining.end());
      for (const auto& key : leaving) {
        if (keys.erase(key) == 0) throw InputError{key.hex() + " is not enrolled"};
      }
      if (keys.size() > max_roster)
        throw InputError{concat("a networked zone holds at most ", max_roster, " households")};
      next = {next.serial + 1, {keys.begin(), keys.end()}};
      file(Kind::roster, "all", next.encode());
    });
    return next;
  }

  /// Starts an empty roster. Its serial is the time, and so above that of one that was lost.
  void start_roster() {
    file(Kind::roster, "all",
         Roster{
             std::max(roster().serial + 1, std::int64_t{postbox_.now().time_since_epoch().count()})}
             .encode());
  }

  /// The agreement covers this zone alone.
  Agreement approve(const Entity& entity, Terms terms) {
    if (terms.aggregators.empty() || terms.aggregators.size() > 2) {
      throw InputError{"a networked agreement names one or two aggregators"};
    }
    for (const auto& key : terms.aggregators) check_key(key);
    check_key(entity.key);
    terms.zones = {postbox_.network().zone};
    Agreement agreement = dealer_.approve(entity, std::move(terms));
    file(Kind::agreement, agreement.id().hex(), body_of(agreement));
    return agreement;
  }

  std::vector<Agreement> agreements() const {
    return agreements_on(shelf_, row_of(Kind::agreement));
  }

  void revoke(const Agreement& agreement) {
    file(Kind::revocation, agreement.id().hex(), body_of(dealer_.revoke(agreement)));
  }

  bool has_revoked(const Agreement& agreement) const {
    return shelf_.find(row_of(Kind::revocation), agreement.id().hex()).has_value();
  }

  /// By aggregator, of the households that are still enrolled. It removes none by itself.
  std::map<PublicKey, Refusals> refusals() const { return refusals_among(roster()); }

  const Postbox& postbox() const { return postbox_; }

  std::vector<std::string> topics() const {
    const Network& network = postbox_.network();
    return {network.notice(Kind::revocation), network.notice(Kind::roster),
            network.notice(Kind::agreement), network.notice(Kind::refusals)};
  }

  void receive(ByteView message) {
    const Envelope envelope = postbox_.sort(message);
    const Kind kind = envelope.heading().kind;
    if (kind == Kind::refusals) return take_refusals(envelope);
    drop_unless(kind <= Kind::roster, Drop::misaddressed);
    const ByteView body = envelope.open();
    std::string name = "all";
    if (kind == Kind::agreement) name = from_json_in<Agreement>(body).id().hex();
    if (kind == Kind::revocation) name = from_json_in<Revocation>(body).agreement.hex();
    shelf_.together([&] {
      if (kind == Kind::roster ? Roster::decode(body).serial <= roster().serial
                               : shelf_.find(row_of(kind), name).has_value())
        return;
      shelf_.put(row_of(kind), name, message);
      postbox_.log(concat("got a lost ", hxai::to_string(kind), " back from the broker"));
    });
  }

  std::vector<Packet> tick() {
    const Instant now = postbox_.steady();
    if (now == std::exchange(looked_, now)) return {};
    if (now >= next_repeat_) {
      announced_.clear();
      next_repeat_ = now + repeat_;
    }
    std::vector<Packet> packets;
    for (const Kind kind : {Kind::revocation, Kind::roster, Kind::agreement}) {
      for (auto& [row, name, message] : shelf_.items(row_of(kind))) {
        if (announced_.insert(digest_of("hxai.notice.1", message)).second)
          packets.push_back({row + name, std::move(message), true});
      }
    }
    return packets;
  }

 private:
  std::string row_of(Kind kind) const { return postbox_.network().notice(kind, ""); }

  std::map<PublicKey, Refusals> refusals_among(const Roster& enrolled) const {
    std::map<PublicKey, Refusals> all;
    for (const auto& item : shelf_.items(row_of(Kind::refusals))) {
      Refusals refusals = Refusals::decode(item.message);
      refusals.keep_enrolled(enrolled);
      if (!refusals.households.empty()) all[PublicKey::parse(item.name)] = std::move(refusals);
    }
    return all;
  }

  void take_refusals(const Envelope& envelope) {
    const Heading& heading = envelope.heading();
    const auto names_sender = [&](const Agreement& agreement) {
      return has_item(agreement.terms().aggregators, heading.sender);
    };
    drop_unless(std::ranges::any_of(agreements(), names_sender), Drop::unenrolled);
    Refusals told = Refusals::decode(postbox_.open(envelope));
    const Roster enrolled = roster();
    told.keep_enrolled(enrolled);
    // Lists are merged, so a late or shorter one takes nothing away.
    Refusals known = refusals_among(enrolled)[heading.sender];
    std::size_t news = 0;
    for (const auto& [household, day] : told.households)
      news += known.note(household, day) ? 1U : 0U;
    if (news == 0) return;
    shelf_.put(row_of(Kind::refusals), heading.sender.hex(), known.encode());
    postbox_.log(concat("aggregator ", heading.sender.hex().substr(0, 16), " reports ",
                        counted(news, "household"),
                        " for what was sent; hxai dealer list has the keys"));
  }

  void file(Kind kind, const std::string& name, ByteView body) {
    shelf_.put(row_of(kind), name, postbox_.sign(kind, {}, {}, body));
  }

  Postbox postbox_;
  Dealer dealer_;
  Shelf shelf_;
  std::chrono::seconds repeat_;
  Instant looked_{};
  Instant next_repeat_{};
  std::set<Digest> announced_;
};

}  // namespace hxai::net
