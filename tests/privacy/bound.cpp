#include <bit>
#include <limits>
#include <numeric>

#include <hxai/privacy/bound.hpp>

#include "support/parties.hpp"
#include "support/property.hpp"

using namespace hxai;

namespace {

using Steps = std::vector<std::int64_t>;

Steps enforced(const Bound& bound, const Eigen::VectorXd& vector) {
  const auto bounded = bound.enforce(vector);
  return {bounded.steps().begin(), bounded.steps().end()};
}

}  // namespace

TEST_CASE("any doubles at all end up inside the ball") {
  check_property(
      [](const std::vector<std::uint64_t>& bits, bool capped) {
        Eigen::VectorXd vector(std::ssize(bits));
        std::ranges::transform(bits, vector.begin(),
                               [](auto word) { return std::bit_cast<double>(word); });
        const auto bound = capped ? Bound::capped(bits.size(), 0.2) : Bound::shares(bits.size());
        const auto steps = enforced(bound, vector);
        std::int64_t norm = 0;
        for (const auto value : steps) norm += std::abs(value);
        RC_ASSERT(steps.size() == bound.width());
        RC_ASSERT(norm <= grid_steps);
        if (capped) RC_ASSERT(norm == grid_steps);
      },
      1000);
}

TEST_CASE("shares are divided by their norm, and rounded toward zero") {
  constexpr auto most = std::numeric_limits<double>::max();
  constexpr auto least = std::numeric_limits<double>::denorm_min();
  const auto bound = Bound::shares(2);
  CHECK(enforced(bound, values({1, -2})) == Steps{grid_steps / 3, -2 * grid_steps / 3, 0});
  CHECK(enforced(bound, values({most, most})) == Steps{grid_steps / 2, grid_steps / 2, 0});
  CHECK(enforced(bound, values({least, 0})) == Steps{grid_steps, 0, 0});
  CHECK(enforced(bound, values({0, 0})) == Steps{0, 0, 0});
}

TEST_CASE("a capped vector keeps its size up to the cap, and carries its headroom or a flag") {
  constexpr auto quarter = grid_steps / 4;
  const auto bound = Bound::capped(2, 4);
  CHECK(enforced(bound, values({1, -1})) == Steps{quarter, -quarter, 2 * quarter, 0, 0, 0});
  CHECK(enforced(bound, values({3, -1})) == Steps{3 * quarter, -quarter, 0, 0, 0, 0});
  constexpr auto kept = quarter / 8 * 7;
  CHECK(enforced(bound, values({6, -2})) == Steps{3 * kept, -kept, 0, quarter / 2, 0, 0});
  CHECK(enforced(bound, values({3000, -1000})) == Steps{3 * kept, -kept, 0, 0, quarter / 2, 0});
  CHECK_THROWS_AS(Bound::capped(2, 0), InputError);
  CHECK_THROWS_AS(Bound::capped(2, std::nan("")), InputError);
}

TEST_CASE("a vector that is unusable puts the whole ball on no data") {
  constexpr auto infinity = std::numeric_limits<double>::infinity();
  for (const auto& bound : {Bound::capped(3, 1), Bound::shares(3), Bound::histogram(3, {1, 2}),
                            Bound::shares(3).allotted({{1, 1}, {1, 1}, {1, 1}})}) {
    Steps no_data(bound.width());
    no_data.back() = grid_steps;
    CHECK(enforced(bound, values({std::nan(""), infinity, -infinity})) == no_data);
    CHECK(enforced(bound, values({1, 2})) == no_data);
    CHECK(enforced(bound, values({0, 0, 0})).back() == 0);
  }
}

TEST_CASE("a histogram gives the whole ball to the first cap that holds the vector") {
  const auto bound = Bound::histogram(2, {1, 2, 4});
  CHECK(enforced(bound, values({0, 0})) == Steps{grid_steps, 0, 0, 0});
  CHECK(enforced(bound, values({1.5, -0.5})) == Steps{0, grid_steps, 0, 0});
  CHECK(enforced(bound, values({1e308, -1e308})) == Steps{0, 0, grid_steps, 0});
}

TEST_CASE("each allotted value keeps to its own part of the ball, and the flags fit beside them") {
  check_property(
      [](const std::array<std::uint64_t, 3>& bits, bool shares) {
        const std::vector<Allotment> allotments{{0.8, 30}, {0.1, 1}, {0.3, 1}};
        const auto bound = (shares ? Bound::shares(3) : Bound::capped(3, 1)).allotted(allotments);
        Eigen::VectorXd vector(3);
        std::ranges::transform(bits, vector.begin(),
                               [](auto word) { return std::bit_cast<double>(word); });
        const auto steps = enforced(bound, vector);
        std::int64_t norm = 0;
        for (const auto value : steps) norm += std::abs(value);
        RC_ASSERT(norm <= grid_steps);
        for (std::size_t index = 0; index < 3; ++index) {
          RC_ASSERT(std::abs(steps[index]) * 32 <= grid_steps * allotments[index].parts);
        }
      },
      1000);
}

TEST_CASE("allotted values are clamped one by one, and read back") {
  const auto read_back = [](const Bound& ball, const Eigen::VectorXd& vector) {
    const auto bound = ball.allotted({{0.5, 3}, {0.6, 1}});
    const auto steps = enforced(bound, vector);
    return values({bound.value(0, static_cast<double>(steps[0])),
                   bound.value(1, static_cast<double>(steps[1]))});
  };
  CHECK(read_back(Bound::capped(2, 0.1), values({-7, 0.25})).isApprox(values({-0.5, 0.25}), 1e-6));
  CHECK(read_back(Bound::shares(2), values({30, 10})).isApprox(values({0.5, 0.25}), 1e-6));
  CHECK(read_back(Bound::shares(2), values({0, 0})).norm() < 1e-6);
  CHECK_THROWS_WITH(Bound::shares(2).allotted({{1, 32}, {1, 1}}), mentions("1/32"));
  CHECK_THROWS_WITH(Bound::shares(2).allotted({{1, 1}}), mentions("1 allotments for 2"));
}
