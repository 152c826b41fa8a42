#pragma once
// What a column's name says of it.

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hxai/csv/reader.hpp>
#include <hxai/meter/settings.hpp>

namespace hxai::meter {

/// Runs of letters in lower case, also split where camelCase starts a word: "Oven2 (kWh)" gives
/// "oven" and "kwh".
inline std::vector<std::string> words_of(std::string_view name) {
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_lower = [](char c) { return (c >= 'a' && c <= 'z') || (c & 0x80) != 0; };
  std::vector<std::string> words;
  for (std::size_t at = 0; at < name.size();) {
    std::size_t end = at;
    while (end < name.size() && (is_lower(name[end]) || is_upper(name[end]))) {
      if (end > at + 2 && is_upper(name[end]) && is_lower(name[end - 1])) break;
      ++end;
    }
    if (end > at) words.push_back(lowercase(name.substr(at, end - at)));
    at = std::max(end, at + 1);
  }
  return words;
}

inline bool mentions_any(std::string_view name, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(words_of(name),
                             [&](const auto& word) { return has_item(wanted, word); });
}

inline bool is_per_energy(std::string_view name) {
  const std::string lower = lowercase(name);
  constexpr std::array rates{"/kwh", "/ kwh", "/mwh", "per kwh", "per_kwh", "w/m"};
  return std::ranges::any_of(
      rates, [&](const char* rate) { return lower.find(rate) != std::string::npos; });
}

inline std::optional<Unit> unit_in(std::string_view name) {
  if (is_per_energy(name)) return std::nullopt;
  if (mentions_any(name, {"kwh", "kwhs"})) return Unit::kilowatt_hour;
  if (mentions_any(name, {"wh", "whs"})) return Unit::watt_hour;
  if (mentions_any(name, {"kw", "kwatts", "kilowatt", "kilowatts"})) return Unit::kilowatt;
  // A lone W must come last, as in "Oven (W)": "W/D" and "W Bedroom" are names.
  const auto words = words_of(name);
  if (mentions_any(name, {"watt", "watts"}) || (!words.empty() && words.back() == "w"))
    return Unit::watt;
  return std::nullopt;
}

/// "price" or "weather", for a column that is one of them rather than a load.
inline std::optional<std::string> context_in(std::string_view name) {
  if (unit_in(name)) return std::nullopt;
  if (name.find("°") != std::string_view::npos ||
      mentions_any(name, {"temp", "temperature", "temperatur", "humidity", "weather", "windspeed",
                          "irradiance"})) {
    return "weather";
  }
  if (is_per_energy(name) ||
      mentions_any(name, {"price", "pris", "spotpris", "preis", "prijs", "prix"}))
    return "price";
  return std::nullopt;
}

/// Whether it measures something that is neither a load nor context.
inline bool is_other_quantity(std::string_view name) {
  return csv::same_name(name, "gas") || csv::same_name(name, "current (a)") ||
         (!unit_in(name) &&
          (name.find('%') != std::string_view::npos || name.find("m³") != std::string_view::npos ||
           name.find("m3") != std::string_view::npos ||
           mentions_any(name, {"voltage", "volts", "amps", "kvarh", "kvar", "mw", "mwh", "factor",
                               "hz", "cost"})));
}

/// A name that may be a time zone's, as in "Time (America/New_York)" or "utc_timestamp".
inline std::optional<std::string> zone_in(std::string_view name) {
  const auto open = name.find_first_of("([");
  if (open != std::string_view::npos && name.find('/', open) != std::string_view::npos &&
      mentions_any(name, {"africa", "america", "asia", "atlantic", "australia", "canada", "etc",
                          "europe", "indian", "pacific", "us"})) {
    return std::string{
        csv::trimmed(name.substr(open + 1, name.find_first_of(")]", open) - open - 1))};
  }
  const bool has_offset = name.find_first_of("+-") != std::string_view::npos &&
                          name.find_first_of("123456789") != std::string_view::npos;
  return mentions_any(name, {"utc", "gmt"}) && !has_offset ? std::optional<std::string>{"UTC"}
                                                           : std::nullopt;
}

inline bool names_an_end(std::string_view name) {
  return mentions_any(name, {"to", "end", "ending", "until", "stop", "til", "till", "slutt", "bis",
                             "ende", "tot", "fin"});
}

}  // namespace hxai::meter
