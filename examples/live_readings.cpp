// A gateway that gets readings one at a time, and needs neither files nor XGBoost.
#include <chrono>
#include <iostream>

#include <hxai/agreement/ica_accountant.hpp>
#include <hxai/explain/linear_shap.hpp>
#include <hxai/household/box.hpp>
#include <hxai/household/wiring.hpp>
#include <hxai/meter/recorder.hpp>
#include <hxai/privacy/laplace.hpp>

int main() {
  using namespace hxai;
  using namespace std::chrono_literals;
  const Instant midnight = as_date(parse_day("2024-03-01"));

  meter::Recorder recorder{{{"plug", meter::Unit::watt, meter::Kind::held},
                            {"mains", meter::Unit::kilowatt_hour, meter::Kind::counter}}};
  recorder.add("plug", midnight, 0);
  recorder.add("plug", midnight + 1h + 30min, 2000);
  recorder.add("plug", midnight + 2h, 0);
  recorder.add("mains", midnight, 500);
  recorder.add("mains", midnight + 1h, 500.2);
  recorder.add("mains", midnight + 2h, 501.4);

  meter::Notes notes;
  const Wiring wiring{.category_of_column = {{"plug", "cooking"}}, .total = {"mains"}};
  const Readings readings =
      readings_from(recorder.series(), wiring, {"cooking", "other"}, {}, notes);

  const PrivateDataBox box{readings, LinearShap{}, LaplaceSummarizer{},
                           IcaAccountant{Epsilon{6.73}, MemoryLedger{}}};
  std::cout << "Cooking, in kW above its mean: " << box.explain().values.col(0).transpose() << '\n';
}
