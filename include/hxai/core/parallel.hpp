#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace hxai {

/// How work is spread over threads, and who hears of its progress.
struct Workers {
  unsigned threads = 0;  ///< 0 means one for each core.
  std::function<void(std::size_t done, std::size_t total)> progress{};  ///< One call at a time.

  std::size_t count() const {
    return threads > 0 ? threads : std::max(1U, std::thread::hardware_concurrency());
  }
};

/// Calls `work(i)` for each i below `count`. After a throw no more work starts, and the exception
/// of the lowest i is rethrown, so the error does not depend on the number of threads.
template <class Work>
void parallel_for(std::size_t count, const Workers& workers, const Work& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t done = 0;
  std::size_t failed_at = count;
  std::exception_ptr failure;

  const auto run = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index);
        const std::scoped_lock lock{mutex};
        if (workers.progress) workers.progress(++done, count);
      } catch (...) {
        const std::scoped_lock lock{mutex};
        next = count;
        if (index < failed_at) {
          failed_at = index;
          failure = std::current_exception();
        }
      }
    }
  };

  const std::size_t wanted = workers.count();
  {
    std::vector<std::future<void>> helpers;  // each waits for its thread as it is destroyed
    while (helpers.size() + 1 < std::min(wanted, count))
      helpers.push_back(std::async(std::launch::async, run));
    run();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hxai
