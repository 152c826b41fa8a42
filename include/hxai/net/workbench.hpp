#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstdint>
#include <exception>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <hxai/core/apart.hpp>
#include <hxai/household/statistics.hpp>
#include <hxai/net/readings_source.hpp>
#include <hxai/net/transport.hpp>

namespace hxai::net {

/// What a job has made of the readings. It is private.
struct Finding {
  Statistic statistic{};
  meter::Notes notes{};

  Bytes encode() const {
    ByteWriter writer;
    const auto write = [&](const std::string& text) {
      writer.bytes(
          Bytes(text.begin(), text.begin() + std::min<std::ptrdiff_t>(std::ssize(text), 1000)));
    };
    writer.integer(statistic.values.size());
    for (const double value : statistic.values) writer.integer(std::bit_cast<std::int64_t>(value));
    write(statistic.failure.value_or(""));
    for (std::size_t note = 0; note < std::min<std::size_t>(notes.size(), 50); ++note)
      write(notes[note]);
    return std::move(writer).take();
  }

  static Finding decode(ByteView bytes) {
    ByteReader reader{bytes};
    const auto read = [&] {
      const ByteView text = reader.view();
      return std::string{text.begin(), text.end()};
    };
    const auto bits = reader.integers();
    Finding finding{{Eigen::VectorXd(bits.size())}};
    std::ranges::transform(bits, finding.statistic.values.begin(),
                           [](std::int64_t value) { return std::bit_cast<double>(value); });
    if (auto failure = read(); !failure.empty()) finding.statistic.failure = std::move(failure);
    while (!reader.done()) finding.notes.push_back(read());
    return finding;
  }
};

/// Everything in a box that touches readings, one job at a time. The thread that talks to the
/// network never waits for it, and outlives whatever it does in a process of its own.
template <Explainer E>
class Workbench {
 public:
  struct Task {
    Query query;
    Layout layout;  ///< Calls of one query may order it differently.
  };

  struct Result {
    std::optional<Task> task{};
    Finding finding{};
  };

  /// It reads nothing yet. Without limits, all is done on a thread of this process.
  Workbench(ReadingsSource source, E explainer, std::optional<ProcessLimits> limits,
            Repertoire parts)
      : tools_{std::make_shared<Tools>(std::move(source), std::move(explainer), limits,
                                       std::move(parts))} {}

  Workbench(Workbench&&) = default;
  Workbench& operator=(Workbench&&) = default;
  ~Workbench() {
    if (tools_) give_up();
  }

  bool is_idle() const { return !job_.valid(); }

  /// Without a task it only reads those days, so that their owner hears of faults.
  void start(std::optional<Task> task, const std::optional<Period>& days) {
    tools_->give_up = false;
    query_ = task ? std::optional{task->query.id()} : std::nullopt;
    job_ = std::async(std::launch::async, [task = std::move(task), days, tools = tools_] {
      return Result{task, tools->run(task, days)};
    });
  }

  /// The query that it last began to work on.
  const std::optional<Digest>& query() const { return query_; }

  /// Ends the job, if that is in a process of its own.
  void give_up() { tools_->give_up = true; }

  /// Whether there are notes depends on readings, so a slow or failing listener must not show.
  void tell(const Log& listener, meter::Notes notes) {
    job_ = std::async(std::launch::async, [listener, notes = std::move(notes)]() -> Result {
      try {
        std::ranges::for_each(notes, listener);
      } catch (...) {
        return {};
      }
      return {};
    });
  }

  std::optional<Result> collect() {
    if (is_idle() || job_.wait_for(std::chrono::seconds{0}) != std::future_status::ready)
      return std::nullopt;
    return job_.get();
  }

 private:
  struct Tools {
    Tools(ReadingsSource from, E used, std::optional<ProcessLimits> allowed, Repertoire known)
        : source{std::move(from)},
          explainer{std::move(used)},
          limits{allowed},
          parts{std::move(known)} {}

    /// Readings that the program holds are fetched before the fork, which would not bring along
    /// the threads and locks that guard them.
    Finding run(const std::optional<Task>& task, const std::optional<Period>& days) {
      Finding finding;
      std::optional<Readings> readings;
      if (!source.is_in_files) readings = read(days, finding);
      const auto work = [&] {
        if (source.is_in_files) readings = read(days, finding);
        if (readings && task)
          finding.statistic = statistic_of(*readings, explainer, task->query, task->layout, parts);
        return finding;
      };
      if (!limits || (!source.is_in_files && !(readings && task))) return work();
      try {
        if (const auto bytes = run_apart([&] { return work().encode(); }, *limits, give_up))
          return Finding::decode(*bytes);
      } catch (const InputError&) {
        return {{{}, "the work gave nonsense"}};
      }
      return give_up ? Finding{} : Finding{{{}, "the work crashed, or ran out of memory"}};
    }

    std::optional<Readings> read(const std::optional<Period>& days, Finding& finding) const {
      try {
        Readings readings = source.read(days, finding.notes);
        if (readings.categories() == source.categories &&
            readings.timeline().time_zone.name() == source.clock.name())
          return readings;
        finding.statistic.failure =
            "the readings have other categories or another clock than declared";
      } catch (const std::exception& error) {
        finding.statistic.failure = concat("the readings cannot be read: ", error.what());
      } catch (...) {
        finding.statistic.failure = "the readings cannot be read";
      }
      return std::nullopt;
    }

    ReadingsSource source;
    E explainer;
    std::optional<ProcessLimits> limits;
    Repertoire parts;
    std::atomic<bool> give_up = false;
  };

  std::shared_ptr<Tools> tools_;
  std::optional<Digest> query_;
  std::future<Result> job_;
};

}  // namespace hxai::net
