#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hxai/accountant/bookkeeper.hpp>
#include <hxai/agreement/agreement.hpp>
#include <hxai/net/bodies.hpp>
#include <hxai/net/network.hpp>
#include <hxai/net/transport.hpp>

namespace hxai::net {

/// What every party is given besides its keys.
struct Surroundings {
  Network network;
  Log log = log_nothing;
  Clock clock = system_now;
};

/// A party's own address: it checks what comes in, and signs what goes out.
class Postbox {
 public:
  Postbox(Surroundings surroundings, const SigningKey& key)
      : around_{std::move(surroundings)}, id_{around_.network.id()}, key_{key}, opener_{key} {
    check_name("zone", network().zone);
  }

  const Network& network() const { return around_.network; }
  const PublicKey& public_key() const { return key_.public_key(); }
  Instant now() const { return around_.clock(); }
  /// The clock without its jumps, for all that is scheduled.
  Instant steady() const {
    using namespace std::chrono;
    const Instant shown = now();
    const auto real = steady_clock::now();
    const auto passed = round<seconds>(real - std::exchange(real_, real));
    const auto step = shown - std::exchange(shown_, shown);
    steady_ += step < 0s || step > passed + 2s ? passed : step;
    return steady_;
  }

  void log(const std::string& line) const { around_.log(line); }
  void log(const Digest& call, const std::string& line) const {
    log("call " + call.hex().substr(0, 8) + ": " + line);
  }

  /// Its signature is not checked yet, so that a stranger's costs next to nothing.
  Envelope sort(ByteView message) const {
    const Envelope envelope{message};
    const Heading& heading = envelope.heading();
    const bool is_notice = heading.kind <= Kind::roster;
    // An entity signs one query message for all who serve it.
    const PublicKey recipient = heading.kind <= Kind::query ? PublicKey{} : public_key();
    drop_unless(heading.network == id_ && heading.recipient == recipient, Drop::misaddressed);
    drop_unless(!is_notice || heading.sender == network().dealer, Drop::unenrolled);
    return envelope;
  }

  Bytes open(const Envelope& envelope) const { return envelope.open(opener_); }

  /// A query, a poll or an invitation is `sent` in the time of its call.
  Bytes sign(Kind kind, const PublicKey& recipient, const Digest& call, ByteView body,
             std::optional<Instant> sent = {}) const {
    return Envelope::encode({kind, id_, public_key(), recipient, call, sent.value_or(now())}, body,
                            key_);
  }

  Packet letter(Kind kind, const PublicKey& recipient, const Digest& call, ByteView body,
                std::optional<Instant> sent = {}) const {
    return {network().inbox(recipient), sign(kind, recipient, call, body, sent)};
  }

 private:
  Surroundings around_;
  Digest id_;
  SigningKey key_;
  Opener opener_;
  mutable Instant shown_ = now();
  mutable Instant steady_ = shown_;
  mutable std::chrono::steady_clock::time_point real_ = std::chrono::steady_clock::now();
};

}  // namespace hxai::net
