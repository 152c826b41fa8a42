#pragma once

#include <string>

#include <hxai/core/crypto.hpp>
#include <hxai/net/envelope.hpp>

namespace hxai::net {

/// One zone under one dealer. Every party is told these two, and learns the rest from messages.
/// Topics are made of hashes and keys, so no name can reach into one.
struct Network {
  PublicKey dealer;
  std::string zone;

  Digest id() const { return digest_of("hxai.network.1", dealer.hex() + zone); }

  std::string inbox(const PublicKey& party) const { return root() + "to/" + party.hex(); }
  /// Of a dealer's message. The name "#" matches all of a kind.
  std::string notice(Kind kind, const std::string& name = "#") const {
    return root() + hxai::to_string(kind) + '/' + name;
  }

 private:
  std::string root() const { return "hxai/1/" + id().hex().substr(0, 32) + '/'; }
};

}  // namespace hxai::net
