#pragma once

#include <chrono>
#include <concepts>
#include <functional>
#include <string>
#include <vector>

#include <hxai/core/bytes.hpp>

namespace hxai::net {

struct Packet {
  std::string topic;
  Bytes message;
  bool retained = false;  ///< The last one on its topic also goes to those who subscribe later.
};

/// Carries bytes. It may lose, repeat, reorder, read and invent them: the parties rely on nothing.
/// A filter is a topic, or the start of one followed by "#".
template <class T>
concept Transport = requires(T& transport, const std::string& filter, const Packet& packet,
                             std::chrono::milliseconds patience) {
  transport.subscribe(filter);
  transport.publish(packet);
  { transport.receive(patience) } -> std::same_as<std::vector<Bytes>>;
};

/// Gets a line for a party's operator. No line holds a reading, a value or a secret key.
using Log = std::function<void(const std::string&)>;

inline void log_nothing(const std::string& /*line*/) {}

}  // namespace hxai::net
