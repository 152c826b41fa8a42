#pragma once

#include <chrono>
#include <concepts>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <hxai/net/postbox.hpp>
#include <hxai/net/transport.hpp>

namespace hxai::net {

/// A party's logic, which knows no transport. `receive` throws InputError for a message that it
/// drops. `tick` does what is due and returns what to send; call it several times a second.
template <class N>
concept Node = requires(N& node, ByteView message) {
  { node.postbox() } -> std::same_as<const Postbox&>;
  { node.topics() } -> std::same_as<std::vector<std::string>>;
  node.receive(message);
  { node.tick() } -> std::same_as<std::vector<Packet>>;
};

/// Runs a node on a transport. Only a StorageError stops it.
template <Node N, Transport T>
class Service {
 public:
  Service(N node, T transport) : node_{std::move(node)}, transport_{std::move(transport)} {
    for (const auto& topic : node_.topics()) transport_.subscribe(topic);
  }

  void step(std::chrono::milliseconds patience = {}) {
    for (const auto& message : transport_.receive(patience)) {
      try {
        node_.receive(message);
      } catch (const Dropped& dropped) {
        ++drops_[dropped.why()];
      } catch (const InputError&) {
        ++drops_[Drop::malformed];
      }
    }
    for (const auto& packet : node_.tick()) transport_.publish(packet);
    if (node_.postbox().steady() >= next_report_) report_drops();
  }

  template <std::predicate Stop>
  void run_until(const Stop& stop) {
    using namespace std::chrono;
    using Beat = duration<milliseconds::rep, std::deci>;
    while (!stop()) {
      // Waits end on the clock's own tenths, so when a step ends tells nothing of the one before.
      const auto beat = floor<Beat>(system_clock::now()) + Beat{1};
      const auto patience = floor<milliseconds>(beat - system_clock::now()) - 2ms;
      if (patience <= 0ms) std::this_thread::sleep_until(beat);
      step(std::clamp(patience, 0ms, 100ms));
    }
    report_drops();
  }

  N& node() { return node_; }
  T& transport() { return transport_; }
  const Drops& drops() const { return drops_; }

 private:
  /// At most one line in ten seconds, so that a flood cannot fill the log.
  void report_drops() {
    if (drops_ == reported_) return;
    reported_ = drops_;
    next_report_ = node_.postbox().steady() + std::chrono::seconds{10};
    node_.postbox().log("messages dropped so far: " + to_string(drops_));
  }

  N node_;
  T transport_;
  Drops drops_;
  Drops reported_;
  Instant next_report_{};
};

}  // namespace hxai::net
