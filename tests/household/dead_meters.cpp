#include <cmath>
#include <sstream>

#include <hxai/household/features.hpp>
#include <hxai/household/wiring.hpp>
#include <hxai/meter/file.hpp>

#include "support/catch.hpp"
#include "support/spending.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

/// Two days of 1 kW of fridge, 2 of freezer and 4 of oven, under a total of 10.
struct WiredHome {
  WiredHome() { series.values = Eigen::RowVector4d{1, 2, 4, 10}.replicate(48, 1); }

  void dies_on_the_second_day(Eigen::Index meter) {
    series.values.col(meter).tail(24).setConstant(std::nan(""));
  }

  Readings readings() const {
    const Wiring wiring{{{"fridge", "cold"}, {"freezer", "cold"}, {"oven", "cooking"}}, {"mains"}};
    meter::Notes notes;
    return readings_from(series, wiring, {"cold", "cooking", "other"}, {}, notes);
  }

  Eigen::MatrixXd kw_from(const char* day) const {
    return observe(readings(), {.period = Period{day, "2024-03-02"}}).features;
  }

  meter::Series series{{"fridge", "freezer", "oven", "mains"}, noon_on("2024-03-01") - 12h, 1h};
};

}  // namespace

TEST_CASE_METHOD(WiredHome,
                 "a meter with no reading in the period is unmetered, and its fellows count") {
  dies_on_the_second_day(1);
  CHECK(kw_from("2024-03-02") == Eigen::RowVector3d{1, 4, 5}.replicate(24, 1));
  // Where it has readings, a gap is a gap.
  CHECK(kw_from("2024-03-01") == Eigen::RowVector3d{3, 4, 3}.replicate(24, 1));

  dies_on_the_second_day(3);
  CHECK(kw_from("2024-03-02") == Eigen::RowVector3d{1, 4, 0}.replicate(24, 1));
  dies_on_the_second_day(0);
  dies_on_the_second_day(2);
  CHECK_THROWS_AS(kw_from("2024-03-02"), NoData);
}

TEST_CASE_METHOD(WiredHome, "a sub-meter's gap costs the causes of the total no hour") {
  const Scope scope{.period = Period{"2024-03-02", "2024-03-02"},
                    .model = Causes{},
                    .reference = Period{"2024-03-01", "2024-03-01"}};
  dies_on_the_second_day(1);
  CHECK(observe(readings(), scope).target == Eigen::VectorXd::Constant(48, 10));
  dies_on_the_second_day(3);
  CHECK_THROWS_AS(observe(readings(), scope), NoData);
}

TEST_CASE("a matrix's dead category is unmetered, but zeros beside it alone are no data") {
  Eigen::MatrixXd kwh = Eigen::RowVector3d{std::nan(""), 0, 1}.replicate(24, 1);
  const Categories categories{"laundry", "sauna", "oven"};
  CHECK(observe({categories, kwh}, {}).features == Eigen::RowVector3d{0, 0, 1}.replicate(24, 1));
  kwh.col(2) = kwh.col(0);
  CHECK_THROWS_AS(observe({categories, kwh}, {}), NoData);
}

TEST_CASE("a dead device's one row does not stop a file of many devices") {
  std::istringstream file{
      "time,device,value,unit\n2024-03-01 00:00,plug,unavailable,W\n"
      "2024-03-01 00:00,oven,1000,W\n2024-03-01 01:00,oven,2000,W\n"};
  const auto series = meter::read(file, {.columns = {"plug", "oven"}, .time_zone = TimeZone{}});
  CHECK(series.column("oven") == values({1, 2}));
  CHECK(series.column("plug").array().isNaN().all());
}
