#pragma once

// A zone on the in-process transport, with a clock that the tests turn.

#include <thread>

#include <hxai/net/in_process.hpp>

#include "support/catch.hpp"
#include "support/network.hpp"
#include "support/unreliable.hpp"

struct Wires {
  hxai::net::InProcessTransport hub;
  std::shared_ptr<Mishaps> mishaps = std::make_shared<Mishaps>();
  std::shared_ptr<hxai::Instant> time =
      std::make_shared<hxai::Instant>(hxai::as_date(hxai::parse_day("2030-01-01")));
};

struct Street : Wires, NetworkedZone<Unreliable<hxai::net::InProcessTransport>> {
  explicit Street(std::size_t households = 4)
      : NetworkedZone{households, [this] { return Unreliable{hub.another(), mishaps}; },
                      [now = time] { return *now; }} {}

  /// A box that is working gets all the real time that it needs, unless a test holds it up.
  void pass_second() {
    for (int steps = 0; steps < 4 || (waits_for_work && is_working()); ++steps) {
      step();
      if (work_bytes) std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }
    *time += std::chrono::seconds{1};
  }

  bool is_working() {
    return std::ranges::any_of(boxes, [](auto& box) { return box && box->node().is_working(); });
  }

  const hxai::net::Answer& finish() {
    for (int seconds = 0; seconds < 400 && !answer(); ++seconds) pass_second();
    return answer().value();
  }

  std::vector<hxai::net::Heading> sent(hxai::net::Kind kind) const {
    std::vector<hxai::net::Heading> headings;
    for (const auto& packet : mishaps->sent)
      headings.push_back(hxai::net::Envelope{packet.message}.heading());
    std::erase_if(headings, [&](const auto& heading) { return heading.kind != kind; });
    return headings;
  }

  void block(hxai::net::Kind kind) const {
    mishaps->is_blocked = [kind](const auto& heading) { return heading.kind == kind; };
  }
  void unblock() const { mishaps->is_blocked = Mishaps{}.is_blocked; }

  void pass_seconds(int seconds) {
    while (seconds-- > 0) pass_second();
  }

  /// All say that they would answer, but only the first box hears its invitation.
  void fall_short(const hxai::net::Call& asked) {
    mishaps->is_blocked = [this](const auto& heading) {
      return heading.kind == hxai::net::Kind::invitation && heading.recipient != keys[0];
    };
    ask(asked);
    REQUIRE_FALSE(finish().estimate);
    unblock();
  }

  /// At epsilon 1000 the noise passes 0.03 less than once in 10^9 rounds.
  void check_answer(std::size_t households) {
    const auto& estimate = *finish().estimate;
    CHECK(estimate.households == households);
    CHECK_THAT(estimate["oven"].mean, WithinAbs(truth(estimate), 0.03));
  }

  bool waits_for_work = true;
};
