#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include <hxai/core/parallel.hpp>

#include "support/catch.hpp"

using namespace hxai;

TEST_CASE("parallel work is done once each, and reports its first error") {
  const unsigned threads = GENERATE(1U, 4U);
  std::vector<int> visits(500);
  std::vector<std::size_t> reports;
  parallel_for(visits.size(),
               {threads, [&](std::size_t done, std::size_t) { reports.push_back(done); }},
               [&](std::size_t index) { ++visits[index]; });
  CHECK(std::ranges::count(visits, 1) == 500);
  CHECK(std::ranges::is_sorted(reports));
  CHECK(reports.back() == 500);

  const auto failing = [](std::size_t index) {
    if (index >= 100) throw std::runtime_error{std::to_string(index)};
  };
  CHECK_THROWS_WITH(parallel_for(500, {threads}, failing), "100");
}
