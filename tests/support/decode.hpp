#pragma once

#include <hxai/net/call.hpp>
#include <hxai/net/refusals.hpp>
#include <hxai/query/layout.hpp>
#include <hxai/zone/local_sum.hpp>
#include <hxai/zone/share_aggregator.hpp>

/// Gives the bytes to the decoder of every kind of body, which may throw InputError and no other.
inline int decoders_that_take(hxai::ByteView body) {
  using namespace hxai;
  int taken = 0;
  const auto attempt = [&](const auto& decode) {
    try {
      decode();
      ++taken;
    } catch (const InputError&) {
      return;
    }
  };
  attempt([&] { net::from_json_in<Agreement>(body).authentic(); });
  attempt([&] { net::from_json_in<Revocation>(body).authentic(); });
  attempt([&] { net::denial_from(net::json_in(body)); });
  attempt([&] { net::Roster::decode(body); });
  attempt([&] { net::Verdict::decode(body); });
  attempt([&] { net::Willing::decode(body); });
  attempt([&] {
    const Query query = net::Call::decode(body).query;
    describe(query.request());
    static_cast<void>(Layout{{"oven", "other"}, query});
  });
  attempt([&] { format_day(Release<LaplacePayload>::decode(body).charge().date); });
  attempt([&] { format_day(LocalSum::decode(body).date); });
  attempt([&] { format_day(NoisedSum::decode(body).date); });
  attempt([&] { CohortProposal::decode(body); });
  attempt([&] { ShareCheck::decode_all(body); });
  attempt([&] { concat(net::Refusals::decode(body)); });
  return taken;
}
