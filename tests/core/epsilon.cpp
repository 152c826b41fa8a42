#include <limits>

#include <hxai/core/epsilon.hpp>

#include "support/property.hpp"

using namespace hxai;

static_assert(!std::is_convertible_v<double, Epsilon>);

TEST_CASE("epsilon adds exactly") {
  CHECK(Epsilon{0.1} + Epsilon{0.1} + Epsilon{0.1} == Epsilon{0.3});
  CHECK(Epsilon{6.73} - Epsilon{5} == Epsilon{1.73});
  CHECK(Epsilon{1} - Epsilon{2} == Epsilon{});
  CHECK(to_string(Epsilon{100}) == "100");
  CHECK(Epsilon{0.1234569}.millionths() == 123456);
}

TEST_CASE("every epsilon survives its text") {
  check_property(
      [] {
        const auto epsilon = Epsilon::from_millionths(*rc::gen::inRange<std::int64_t>(
            1, Epsilon::largest().millionths() >> *rc::gen::inRange(0, 30)));
        RC_ASSERT(Epsilon::parse(to_string(epsilon)) == epsilon);
      },
      2000);
}

TEST_CASE("an epsilon that is not a positive amount is refused") {
  using Limits = std::numeric_limits<double>;
  for (const double bad : {Limits::quiet_NaN(), Limits::infinity(), 0.0, -1.0, 1e-9, 1e300}) {
    CHECK_THROWS_AS(Epsilon{bad}, InputError);
  }
  CHECK_THROWS_WITH(Epsilon::parse("1,5"), mentions("\"1,5\""));
}
