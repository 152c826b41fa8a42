#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hxai/household/paid_release.hpp>
#include <hxai/net/transport.hpp>

namespace hxai::net {

/// Gives a household's readings as they are now. It may throw.
using ReadingsSource = std::function<Readings()>;

/// Everything in a box that touches readings, on a thread of its own and one job at a time. The
/// thread that talks to the network never waits for it.
template <Explainer E>
class Workbench {
 public:
  struct Result {
    Digest query;
    Statistic statistic;
    bool is_stale;  ///< The source failed, so the last readings that it gave were used.
    std::optional<Layout>
        layout{};  ///< Of the statistic. Calls of one query may order it differently.
  };

  /// Reads the source once, so that its owner hears of a fault before any query.
  Workbench(const ReadingsSource& source, E explainer)
      : tools_{std::make_shared<Tools>(source(), source, std::move(explainer))},
        categories_{tools_->readings.categories()},
        clock_{tools_->readings.timeline().time_zone} {}

  /// By the categories and clock of the first readings, which are declared and public.
  Outcome<Layout> layout_of(const Query& query) const {
    return layout_if_fit(categories_, clock_, query);
  }

  bool is_idle() const { return !job_.valid(); }

  void start(const Query& query, const Layout& layout) {
    job_ = std::async(std::launch::async, [=, tools = tools_] {
      const bool is_stale = !tools->refresh();
      return Result{query.id(), statistic_of(tools->readings, tools->explainer, query, layout),
                    is_stale, layout};
    });
  }

  /// Only reads the source.
  void check() {
    job_ = std::async(std::launch::async,
                      [tools = tools_] { return Result{{}, {}, !tools->refresh()}; });
  }

  /// Whether there are notes depends on readings, so a slow or failing listener must not show.
  void tell(const Log& listener, std::vector<std::string> notes) {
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
    Tools(Readings first, ReadingsSource more, E used)
        : readings{std::move(first)}, source{std::move(more)}, explainer{std::move(used)} {}

    bool refresh() {
      try {
        Readings latest = source();
        if (latest.categories() != readings.categories()) return false;
        readings = std::move(latest);
        return true;
      } catch (...) {
        return false;
      }
    }

    Readings readings;
    ReadingsSource source;
    E explainer;
  };

  std::shared_ptr<Tools> tools_;
  Categories categories_;
  TimeZone clock_;
  std::future<Result> job_;
};

}  // namespace hxai::net
