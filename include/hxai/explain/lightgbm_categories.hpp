#pragma once
// LightGBM lists the names in a data frame's columns of categories, in order, but not which
// features those columns are. The range that it saw of each feature tells.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/explain/lightgbm_text.hpp>
#include <hxai/json/parser.hpp>

namespace hxai::detail {

using CategoryNames = std::vector<std::vector<std::string>>;

/// From "-1:2:0" for categories, "[0:2]" for numbers, or "none" for a feature of no use.
struct SeenFeature {
  /// In order of how likely it is to be such a column. An ordered one is split like numbers.
  enum class Kind : std::uint8_t { categories, unused, numbers };

  explicit SeenFeature(std::string_view info) {
    if (info == "none") return;
    kind = info.starts_with('[') ? Kind::numbers : Kind::categories;
    for (auto end = take_piece(info, "[:]"); !end.empty(); end = take_piece(info, "[:]")) {
      const double code = parse_number<double>(end).value_or(HUGE_VAL);
      const bool is_code = code == std::trunc(code) && (code >= 0 || kind == Kind::categories);
      largest = std::max(largest, is_code ? code : HUGE_VAL);
    }
  }

  Kind kind = Kind::unused;
  double largest = -1;  ///< Of its codes. Infinite if its values are no codes.
};

/// The first feature that each list fits, after that of the list before, or with `backwards` the
/// last. Empty if a list is left over.
inline std::vector<std::size_t> place_lists(const CategoryNames& lists,
                                            const std::vector<SeenFeature>& features,
                                            SeenFeature::Kind least_likely, bool backwards) {
  std::vector<std::size_t> places(lists.size());
  std::size_t placed = 0;
  for (std::size_t step = 0; step < features.size() && placed < lists.size(); ++step) {
    const std::size_t feature = backwards ? features.size() - 1 - step : step;
    const std::size_t list = backwards ? lists.size() - 1 - placed : placed;
    if (features[feature].kind <= least_likely &&
        features[feature].largest < static_cast<double>(lists[list].size())) {
      places[list] = feature;
      ++placed;
    }
  }
  return placed == lists.size() ? places : std::vector<std::size_t>{};
}

/// As a CSV file from the same data frame would spell them.
inline CategoryNames category_lists(std::string_view json) {
  constexpr std::size_t max_bytes = 1 << 24;
  if (json.size() > max_bytes) throw InputError{concat("it is larger than ", max_bytes, " bytes")};
  CategoryNames lists;
  for (const Json& list : parse_json(std::string{json})) {
    if (!list.is_array()) throw InputError{"it is no list of lists"};
    for (auto& names = lists.emplace_back(); const Json& name : list) {
      if (name.is_boolean()) {
        names.emplace_back(name.get<bool>() ? "True" : "False");
      } else if (name.is_number_float()) {
        names.push_back(shortest(name.get<double>()));
      } else {
        names.push_back(name.is_string() ? name.get<std::string>() : name.dump());
      }
    }
  }
  return lists;
}

/// For each feature, the name of each of its codes. Empty if there are no lists.
inline CategoryNames category_names_from(std::string_view json,
                                         const std::vector<std::string_view>& infos) {
  using Kind = SeenFeature::Kind;
  CategoryNames lists = category_lists(json);
  if (lists.empty()) return lists;
  const std::vector<SeenFeature> features(infos.begin(), infos.end());
  for (const Kind kind : {Kind::categories, Kind::unused, Kind::numbers}) {
    const auto places = place_lists(lists, features, kind, false);
    if (places.empty()) continue;
    if (places != place_lists(lists, features, kind, true)) break;
    CategoryNames names(features.size());
    for (std::size_t list = 0; list < lists.size(); ++list)
      names[places[list]] = std::move(lists[list]);
    return names;
  }
  throw InputError{
      "it does not show which features its categories belong to; delete that last line, and give "
      "each category as its position in its list, from 0"};
}

}  // namespace hxai::detail
