// Times our side of meter.py: prints the least seconds, the peak megabytes and the sum in kWh.
#include <algorithm>
#include <iostream>

#include <hxai/meter/file.hpp>

#include "support/stopwatch.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  double least = HUGE_VAL;
  double kwh = 0;
  for (int run = 0; run < 3; ++run) {
    least = std::min(least, seconds_of([&] {
                       kwh = hxai::meter::read(argv[1], {.unit = hxai::meter::Unit::watt,
                                                         .time_zone = hxai::iana_time_zone("UTC")})
                                 .values.sum();
                     }));
  }
  std::cout << least << ' ' << peak_megabytes(false) << ' ' << hxai::shortest(kwh) << '\n';
}
