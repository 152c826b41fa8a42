#pragma once

#include <chrono>
#include <csignal>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <hxai/net/broker.hpp>
#include <hxai/privacy/randomness.hpp>

#include "support/process.hpp"
#include "support/scratch.hpp"

/// False if it still does not hold after a minute.
template <class Condition>
bool eventually(const Condition& holds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes{1};
  while (!holds()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
  return true;
}

/// A program that is killed with the object. Its output is appended to a file.
class Background {
 public:
  Background(std::vector<std::string> words, const std::filesystem::path& log)
      : pid_{start_program(std::move(words), log, log)} {}
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background() { stop(SIGKILL); }

  /// Its exit code. Signal 0 only waits.
  int stop(int signal) {
    if (pid_ != 0) {
      ::kill(pid_, signal);
      code_ = wait_for(std::exchange(pid_, 0));
    }
    return code_;
  }

  pid_t pid() const { return pid_; }

 private:
  pid_t pid_;
  int code_ = 0;
};

/// Mosquitto on a free loopback port. It keeps nothing across a restart.
class Mosquitto {
 public:
  explicit Mosquitto(std::string settings = "") : settings_{std::move(settings)} {
    for (int attempt = 0; attempt < 20; ++attempt) {
      port_ = static_cast<std::uint16_t>(20'000 + hxai::Randomness{}.below(10'000));
      if (start()) return;
    }
    throw std::runtime_error{"Mosquitto does not start: " + folder_.read("log")};
  }

  bool start() {
    folder_.write("log", "");
    // Started by root, it would become a user that cannot read the test's files.
    const auto file =
        folder_.write("conf", hxai::concat("user root\nallow_anonymous true\nlistener ", port_,
                                           " 127.0.0.1\n", settings_));
    process_.emplace(
        std::vector<std::string>{"sh", "-c", R"(PATH=$PATH:/usr/sbin exec mosquitto -c "$0")",
                                 file},
        folder_ / "log");
    const auto says = [&](const char* text) {
      return folder_.read("log").find(text) != std::string::npos;
    };
    return eventually([&] { return says(" running") || says("Error") || says("not found"); }) &&
           says(" running");
  }

  void kill() { process_.reset(); }

  std::string address() const { return hxai::concat("127.0.0.1:", port_); }
  hxai::net::Broker broker() const { return hxai::net::Broker::parse(address()); }
  pid_t pid() const { return process_->pid(); }

 private:
  Scratch folder_;
  std::string settings_;
  std::uint16_t port_ = 0;
  std::optional<Background> process_;
};
