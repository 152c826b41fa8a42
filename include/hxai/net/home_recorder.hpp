#pragma once
// Opt-in: needs libmosquitto. Link hxai::mqtt.

#include <atomic>
#include <chrono>
#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include <unistd.h>

#include <hxai/core/file.hpp>
#include <hxai/net/home_intake.hpp>
#include <hxai/net/mqtt.hpp>

namespace hxai::net {

/// Records from a home's own broker while it lives. It has a thread and a connection of its own, on
/// which it only subscribes, so nothing that happens there shows in the zone.
class HomeRecorder {
 public:
  /// `notes` is for the owner alone, and is called on that thread. No reading makes this throw.
  HomeRecorder(HomeFeed feed, Log notes)
      : feed_{std::move(feed)},
        notes_{[to = std::move(notes)](const std::string& note) { to("live readings: " + note); }},
        broker_{with_password(feed_), notes_} {
    check_folder(feed_.store.folder);
    for (const HomeTopic& one : feed_.topics) {
      if (one.online)
        broker_.subscribe(*one.online);  // first, to know what a retained value is worth
    }
    for (const HomeTopic& one : feed_.topics) broker_.subscribe(one.topic);
    thread_ = std::thread{[this] { run(); }};
  }

  HomeRecorder(const HomeRecorder&) = delete;
  HomeRecorder& operator=(const HomeRecorder&) = delete;
  ~HomeRecorder() {
    stop_ = true;
    thread_.join();
  }

 private:
  static constexpr std::chrono::milliseconds beat{100};

  static Broker with_password(const HomeFeed& feed) {
    Broker broker = feed.broker;
    if (feed.password_file) broker.read_password(*feed.password_file);
    return broker;
  }

  /// With nowhere to record, a box would pay for "no data" for ever. This goes by permissions
  /// alone, as free space and the files' state may depend on readings.
  static void check_folder(const std::filesystem::path& folder) {
    make_private_folder(folder);
    if (::access(folder.c_str(), W_OK) != 0)
      throw StorageError{"cannot write readings to " + quote(folder.string())};
  }

  /// No fault ends it: whether the box is online must not depend on readings.
  void run() {
    std::string last_fault;
    while (!stop_) {
      try {
        record();
      } catch (const std::exception& error) {
        if (std::exchange(last_fault, error.what()) != error.what()) tell(last_fault);
        for (int beats = 0; beats < 50 && !stop_; ++beats) std::this_thread::sleep_for(beat);
      }
    }
  }

  void record() {
    HomeIntake intake{feed_, notes_};
    while (!stop_) {
      const auto packets = broker_.receive_packets(beat);
      if (broker_.is_connected() || !packets.empty())
        intake.take(packets, std::chrono::floor<meter::Duration>(std::chrono::system_clock::now()));
      else
        intake.interrupt();
    }
  }

  void tell(const std::string& fault) const {
    try {
      notes_(fault + "; trying again");
    } catch (const std::exception&) {
      return;
    }
  }

  HomeFeed feed_;
  Log notes_;
  MqttTransport broker_;
  std::atomic<bool> stop_ = false;
  std::thread thread_;
};

}  // namespace hxai::net
