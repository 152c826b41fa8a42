#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <hxai/core/file.hpp>
#include <hxai/json/parser.hpp>
#include <hxai/pilot/zone.hpp>
#include <hxai/zone/allocation.hpp>

namespace hxai::pilot {

/// Allotments for a query, from the JSON of an earlier private estimate of the same quantity.
inline std::vector<Allotment> allot_from_file(const std::filesystem::path& path, const Zone& zone,
                                              const Query& query) {
  return at_place(printable(path.string()), [&] {
    const Json document = parse_json(read_file(path, 1 << 24));
    if (document.contains("private")) throw InputError{"it is from a study, which is not private"};
    const JsonFields fields{document};
    const Layout layout{zone.categories, query};
    if (fields.get<std::vector<std::string>>("labels") != layout.labels() ||
        !fields.get<std::string>("quantity").starts_with(layout.quantity())) {
      throw InputError{"it answers another question"};
    }
    const auto values = [&](const char* key) -> Eigen::VectorXd {
      const auto list = fields.get<std::vector<double>>(key);
      return Eigen::VectorXd::Map(list.data(), std::ssize(list));
    };
    return allot(values("low"), values("high"), query.request().radius());
  });
}

}  // namespace hxai::pilot
