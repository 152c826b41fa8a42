#pragma once

// A simulated town as the files that real homes would export, to try the steps that start there.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/descriptor.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/file.hpp>
#include <hxai/core/parallel.hpp>
#include <hxai/meter/series.hpp>
#include <hxai/study/town.hpp>

namespace hxai::study {

/// The total, and each appliance that has a sub-meter and is ever on.
inline meter::Series export_of(const Town& town, std::size_t index) {
  const Eigen::MatrixXd kwh = town.homes[index].kwh;
  meter::Series series{{"Mains (kWh)"},
                       as_date(town.conditions().period.from()),
                       std::chrono::hours{1},
                       kwh.rowwise().sum()};
  for (Eigen::Index column = 0; const auto& name : town.categories.names()) {
    const auto used = kwh.col(column++);
    if (name == unmetered_category || used.isZero(0)) continue;
    series.add_missing({name + " (kWh)"});
    series.values.rightCols(1) = used;
  }
  return series;
}

/// Makes the folder, with `homes/home1.csv` and so on, and `conditions.csv` for the weather and
/// the price. Throws InputError if it holds anything, so that no real export is overwritten.
inline void write_exports(const Town& town, const std::filesystem::path& folder,
                          const Workers& workers = {}) {
  if (std::filesystem::exists(folder) &&
      !(std::filesystem::is_directory(folder) && std::filesystem::is_empty(folder)))
    throw InputError{quote(folder.string()) + " exists; name a new or an empty folder"};
  make_private_folder(folder / "homes");
  const auto write = [&](const std::string& name, const meter::Series& series) {
    if (!(std::ofstream{folder / name} << series << std::flush)) fail_to("write", folder / name);
  };
  const Conditions& conditions = town.conditions();
  Eigen::MatrixXd shared(conditions.hours(), 2);
  shared << conditions.temperature, conditions.price;
  write(
      "conditions.csv",
      {{"Temperature", "Price"}, as_date(conditions.period.from()), std::chrono::hours{1}, shared});
  parallel_for(town.size(), workers, [&](std::size_t index) {
    write(concat("homes/home", index + 1, ".csv"), export_of(town, index));
  });
}

}  // namespace hxai::study
