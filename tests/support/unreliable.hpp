#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <hxai/net/envelope.hpp>
#include <hxai/net/transport.hpp>
#include <hxai/study/dice.hpp>

/// What goes wrong on a network, and what was sent on it.
struct Mishaps {
  double chance =
      0;  ///< That a message is lost; the same that it is repeated, and that it is held back.
  hxai::study::Dice dice{1, 0};
  std::function<bool(const hxai::net::Heading&)> is_blocked = [](const auto& /*any*/) {
    return false;
  };
  std::vector<hxai::net::Packet> sent{};
};

template <hxai::net::Transport T>
struct Unreliable {
  T inner;
  std::shared_ptr<Mishaps> mishaps;
  std::vector<hxai::net::Packet> held{};

  void subscribe(const std::string& filter) { inner.subscribe(filter); }

  void publish(const hxai::net::Packet& packet) {
    mishaps->sent.push_back(packet);
    if (mishaps->is_blocked(hxai::net::Envelope{packet.message}.heading()) || happens()) return;
    if (happens()) held.push_back(packet);
    if (happens()) {
      held.push_back(packet);
    } else {
      inner.publish(packet);
    }
  }

  std::vector<hxai::Bytes> receive(std::chrono::milliseconds patience) {
    if (!held.empty() && mishaps->dice.chance(0.1)) {
      inner.publish(held.back());
      held.pop_back();
    }
    return inner.receive(patience);
  }

  bool happens() const { return mishaps->dice.chance(mishaps->chance); }
};
