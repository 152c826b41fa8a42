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

/// How well a list of names fits a feature, from the best down.
enum class CategoryFit : std::uint8_t { exact, likely, unused, possible, none };

/// From "-1:2:0" for categories, "[0:2]" for numbers, or "none" for a feature of no use.
struct SeenFeature {
  explicit SeenFeature(std::string_view info)
      : is_unused{info == "none"}, has_categories{!is_unused && !info.starts_with('[')} {
    for (auto end = take_piece(info, "[:]"); !end.empty(); end = take_piece(info, "[:]")) {
      const double code = parse_number<double>(end).value_or(HUGE_VAL);
      const bool is_code = code == std::trunc(code) && (code >= 0 || has_categories);
      largest = std::max(largest, is_code ? code : HUGE_VAL);
      has_zero = has_zero || code == 0;
    }
  }

  /// A column of ordered categories is split like numbers, and a rare category may not be seen.
  CategoryFit fit(std::size_t names) const {
    if (is_unused) return has_categories ? CategoryFit::exact : CategoryFit::unused;
    if (largest >= static_cast<double>(names)) return CategoryFit::none;
    const bool spans = has_zero && largest + 1 == static_cast<double>(names);
    if (spans && has_categories) return CategoryFit::exact;
    return spans || has_categories ? CategoryFit::likely : CategoryFit::possible;
  }

  bool is_unused;
  bool has_categories;
  bool has_zero = false;
  double largest = -1;  ///< Of its codes. Infinite if its values are no codes.
};

/// The first feature that each list fits, after that of the list before, or with `backwards` the
/// last. Empty if a list is left over.
inline std::vector<std::size_t> place_lists(const CategoryNames& lists,
                                            const std::vector<SeenFeature>& features,
                                            CategoryFit worst, bool backwards) {
  std::vector<std::size_t> places(lists.size());
  std::size_t placed = 0;
  for (std::size_t step = 0; step < features.size() && placed < lists.size(); ++step) {
    const std::size_t feature = backwards ? features.size() - 1 - step : step;
    const std::size_t list = backwards ? lists.size() - 1 - placed : placed;
    if (features[feature].fit(lists[list].size()) <= worst) {
      places[list] = feature;
      ++placed;
    }
  }
  return placed == lists.size() ? places : std::vector<std::size_t>{};
}

/// The rest of the last line that has `key`, if there is one.
inline std::string_view line_after(std::string_view text, std::string_view key) {
  const auto found = text.rfind(key);
  if (found == std::string_view::npos) return {};
  text.remove_prefix(found + key.size());
  return text.substr(0, text.find_first_of("\r\n"));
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

/// For each feature, the name of each of its codes, from the text after the trees. Empty if there
/// are no lists.
inline CategoryNames category_names_from(const LightgbmSection& header, std::string_view text,
                                         std::size_t count) {
  const std::string_view json = line_after(text, "pandas_categorical:");
  if (json.empty()) return {};
  CategoryNames lists = at_place("pandas_categorical", [&] { return category_lists(json); });
  if (lists.empty()) return {};
  const auto infos = header.words("feature_infos", count);
  std::vector<SeenFeature> features(infos.begin(), infos.end());
  for (auto declared = line_after(text, "[categorical_feature:"); !declared.empty();) {
    const auto feature = parse_number<std::size_t>(take_piece(declared, " ,]")).value_or(count);
    if (feature < count && features[feature].is_unused) features[feature].has_categories = true;
  }

  std::string doubt = "do not fit its features";
  for (const auto worst :
       {CategoryFit::exact, CategoryFit::likely, CategoryFit::unused, CategoryFit::possible}) {
    const auto first = place_lists(lists, features, worst, false);
    if (first.empty()) continue;
    const auto last = place_lists(lists, features, worst, true);
    if (const auto differ = std::ranges::mismatch(first, last); differ.in1 != first.end()) {
      const auto names = header.words("feature_names", count);
      doubt = concat("may be those of ", quote(names[*differ.in1]), " or of ",
                     quote(names[*differ.in2]));
      break;
    }
    CategoryNames names(count);
    for (std::size_t list = 0; list < lists.size(); ++list)
      names[first[list]] = std::move(lists[list]);
    return names;
  }
  throw InputError{
      "categories in its last line, pandas_categorical, " + doubt +
      "; delete that line, and give each category as its position in its list, from 0"};
}

}  // namespace hxai::detail
