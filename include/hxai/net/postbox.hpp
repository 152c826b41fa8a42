#pragma once

#include <string>
#include <utility>
#include <vector>

#include <hxai/agreement/agreement.hpp>
#include <hxai/agreement/record.hpp>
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
  void log(const std::string& line) const { around_.log(line); }
  void log(const Digest& round, const std::string& line) const {
    log("round " + round.hex().substr(0, 8) + ": " + line);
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

  Bytes sign(Kind kind, const PublicKey& recipient, const Digest& round, ByteView body) const {
    return Envelope::encode({kind, id_, public_key(), recipient, round, now()}, body, key_);
  }

  Packet letter(Kind kind, const PublicKey& recipient, const Digest& round, ByteView body) const {
    return {network().inbox(recipient), sign(kind, recipient, round, body)};
  }

 private:
  Surroundings around_;
  Digest id_;
  SigningKey key_;
  Opener opener_;
};

}  // namespace hxai::net
