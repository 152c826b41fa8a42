#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/net/transport.hpp>

namespace hxai::net {

/// A transport between the threads of one process. `another` connects to the same broker.
class InProcessTransport {
 public:
  InProcessTransport() = default;
  InProcessTransport(InProcessTransport&&) = default;
  InProcessTransport& operator=(InProcessTransport&&) = default;
  ~InProcessTransport() = default;

  InProcessTransport another() const {
    InProcessTransport other;
    other.broker_ = broker_;
    return other;
  }

  void subscribe(const std::string& filter) {
    const std::scoped_lock lock{broker_->mutex};
    broker_->subscribers.emplace(filter, inbox_);
    for (const auto& [topic, message] : broker_->retained) {
      if (filter.ends_with('#') ? topic.starts_with(filter.substr(0, filter.size() - 1))
                                : topic == filter)
        inbox_->push_back(message);
    }
  }

  void publish(const Packet& packet) {
    const std::scoped_lock lock{broker_->mutex};
    if (packet.retained) broker_->retained[packet.topic] = packet.message;
    deliver(packet.topic, packet.message);
    for (std::size_t end = 0; end <= packet.topic.size(); ++end) {
      if (end == 0 || packet.topic[end - 1] == '/')
        deliver(packet.topic.substr(0, end) + '#', packet.message);
    }
    broker_->arrived.notify_all();
  }

  std::vector<Bytes> receive(std::chrono::milliseconds patience) {
    std::unique_lock lock{broker_->mutex};
    broker_->arrived.wait_for(lock, patience, [&] { return !inbox_->empty(); });
    return std::exchange(*inbox_, {});
  }

 private:
  using Inbox = std::vector<Bytes>;

  struct Broker {
    std::mutex mutex;
    std::condition_variable arrived;
    std::multimap<std::string, std::weak_ptr<Inbox>> subscribers;
    std::map<std::string, Bytes> retained;
  };

  void deliver(const std::string& filter, const Bytes& message) const {
    for (auto [at, end] = broker_->subscribers.equal_range(filter); at != end; ++at) {
      if (const auto inbox = at->second.lock()) inbox->push_back(message);
    }
  }

  std::shared_ptr<Broker> broker_ = std::make_shared<Broker>();
  std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>();
};

static_assert(Transport<InProcessTransport>);

}  // namespace hxai::net
