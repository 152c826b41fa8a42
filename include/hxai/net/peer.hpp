#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <hxai/net/postbox.hpp>
#include <hxai/zone/share_aggregator.hpp>

namespace hxai::net {

/// The other aggregator in a call under split trust. While shares come in, the first names those
/// that it has yet to verify, and the second sends its checks of them. Each step is repeated until
/// it has worked, so neither needs to remember it across a restart.
class Peer {
 public:
  static constexpr std::size_t page_bytes = std::size_t{2} << 20;  ///< Of checks in one message.

  Peer(const PublicKey& key, bool is_first, const Digest& call)
      : key_{key}, is_first_{is_first}, call_{call} {}

  const PublicKey& key() const { return key_; }
  const std::optional<CohortProposal>& proposal() const { return proposal_; }

  /// From here on the proposal stands. Else boxes that send late, one after another, could always
  /// leave a share to be verified.
  void settle() { is_settled_ = true; }
  bool is_settled() const { return is_settled_; }

  void forget() { *this = {key_, is_first_, call_}; }

  /// Whether that may let the two agree.
  template <Ledger L>
  bool hear(Kind kind, ByteView body, ShareAggregator<L>& shares) {
    drop_unless(kind != (is_first_ ? Kind::checks : Kind::wanted), Drop::misaddressed);
    if (kind == Kind::wanted) {
      ByteReader reader{body};
      wanted_ = read_keys(reader);
      return false;
    }
    if (kind == Kind::checks) {
      if (shares.verify(body) == 0) return false;
      if (body.size() >= page_bytes) asked_ = {};  // it has more
      return true;
    }
    CohortProposal proposal = CohortProposal::decode(body);
    if (is_first_ && !proposal.is_published)
      throw InputError{"the first aggregator proposes no cohort"};
    if (!proposal.checks.empty()) throw InputError{"checks come in messages of their own"};
    if (!proposal_ || (!is_settled_ && proposal.releases.size() > proposal_->releases.size()))
      proposal_ = std::move(proposal);
    return true;
  }

  /// What is due to it. `is_over` says that no more shares are awaited.
  template <Ledger L>
  void tell(const ShareAggregator<L>& shares, bool is_over, const Postbox& postbox,
            std::vector<Packet>& packets) {
    const auto send = [&](Kind kind, const Bytes& body) {
      if (!body.empty()) packets.push_back(postbox.letter(kind, key_, call_, body));
    };
    const Instant now = postbox.steady();
    if (is_first_) {
      send(Kind::checks, shares.checks_for(std::exchange(wanted_, {}), page_bytes));
      if (is_over && now != std::exchange(proposed_, now))
        send(Kind::cohort, shares.holdings().encode());
    } else if (now != std::exchange(asked_, now)) {
      ByteWriter writer;
      write_keys(writer, shares.unverified());
      send(Kind::wanted, std::move(writer).take());
    }
  }

 private:
  PublicKey key_;
  bool is_first_;
  Digest call_;
  std::optional<CohortProposal> proposal_;
  bool is_settled_ = false;
  std::vector<PublicKey> wanted_;
  Instant asked_{};
  Instant proposed_{};
};

}  // namespace hxai::net
