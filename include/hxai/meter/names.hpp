#pragma once
// What a column's name, or a row's label, says of it.

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include <hxai/csv/reader.hpp>
#include <hxai/meter/settings.hpp>

namespace hxai::meter {

using Words = std::initializer_list<std::string_view>;

inline constexpr std::string_view digits = "0123456789";

inline bool has_digit(std::string_view text) {
  return text.find_first_of(digits) != std::string_view::npos;
}

inline bool starts_with_digit(std::string_view text) {
  return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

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

inline bool mentions_any(std::string_view name, Words wanted) {
  return std::ranges::any_of(words_of(name),
                             [&](const auto& word) { return has_item(wanted, word); });
}

/// Also inside a word, as languages that join their words need.
inline bool contains_any(std::string_view name, Words parts) {
  const std::string lower = lowercase(name);
  return std::ranges::any_of(parts,
                             [&](auto part) { return lower.find(part) != std::string::npos; });
}

inline bool is_per_energy(std::string_view name) {
  return contains_any(name, {"/kwh", "/ kwh", "/mwh", "per kwh", "per_kwh"});
}

/// "-$0.02" or "0,16 €" without its currency. Nothing if it shows none.
inline std::optional<std::string> without_currency(std::string_view cell) {
  for (const std::string_view sign : {"$", "£", "€"}) {
    const auto at = cell.find(sign);
    if (at == std::string_view::npos) continue;
    const auto before = csv::trimmed(cell.substr(0, at));
    const auto after = csv::trimmed(cell.substr(at + sign.size()));
    if (!has_digit(before) || after.empty()) return concat(before, after);  // "1€50" is not 150
  }
  return std::nullopt;
}

inline bool is_per_area(std::string_view name) {
  return contains_any(name, {"/m²", "/m2", "/m^2"});
}

inline std::optional<Unit> unit_in(std::string_view name) {
  if (!contains_any(name, {"w"}) || is_per_energy(name) || is_per_area(name)) return std::nullopt;
  if (contains_any(name, {"kwh", "kw·h"})) return Unit::kilowatt_hour;
  const auto words = words_of(name);
  const auto has = [&](Words run) { return !std::ranges::search(words, run).empty(); };
  const bool is_kilo =
      has({"kw"}) || has({"kwatts"}) || has({"k", "wh"}) || contains_any(name, {"kilowatt"});
  if (has({"wh"}) || has({"whs"}) || has({"kw", "h"}) ||
      contains_any(name, {"watt hour", "watt-hour", "watt_hour", "watthour", "wattstunde"}))
    return is_kilo ? Unit::kilowatt_hour : Unit::watt_hour;
  if (is_kilo) return Unit::kilowatt;
  // A lone W must come last, as in "Oven (W)": "W/D" and "W Bedroom" are names.
  if (mentions_any(name, {"watt", "watts", "wattage"}) || words.back() == "w") return Unit::watt;
  return std::nullopt;
}

/// Such as "kWh" or "[W]", and nothing else.
inline bool is_bare_unit(std::string_view cell) {
  return cell.size() <= 6 && unit_in(cell) && !has_digit(cell) && words_of(cell).size() == 1;
}

/// As in "Values in kW", but not in an amount such as "Contract: 6 kW".
inline bool states_unit(std::string_view text) {
  for (auto at = text.find_first_of("kKwW"); at != std::string_view::npos;
       at = text.find_first_of("kKwW", at + 1)) {
    const auto last = text.substr(0, at).find_last_not_of(' ');
    if (last != std::string_view::npos && starts_with_digit(text.substr(last))) return false;
  }
  return unit_in(text).has_value();
}

/// "price" or "weather", for a column that is one of them rather than a load.
inline std::optional<std::string> context_in(std::string_view name) {
  if (unit_in(name)) return std::nullopt;
  if (is_per_energy(name) ||
      mentions_any(name, {"price", "pris", "spotpris", "preis", "prijs", "prix", "precio"}))
    return "price";
  const bool has_its_unit = is_per_area(name) ||
                            contains_any(name, {"°", "km/h", "(m/s", "[m/s", " m/s"}) ||
                            mentions_any(name, {"hpa", "mbar", "mph", "mm", "cm"});
  // Not "sun" or "wind" alone, which name rooms and turbines too.
  const bool has_its_name =
      contains_any(name, {"temperat", "températ", "humidity", "radiation", "irradiance",
                          "precipitation", "rainfall", "snowfall", "sunshine"}) ||
      mentions_any(name, {"temp", "weather", "windspeed", "cloud", "cloudcover", "dew", "dewpoint",
                          "ghi"}) ||
      (mentions_any(name, {"wind"}) &&
       mentions_any(name, {"speed", "gust", "gusts", "direction", "bearing"}));
  return has_its_unit || has_its_name ? std::optional<std::string>{"weather"} : std::nullopt;
}

/// Whether it measures something that is neither a load nor context.
inline bool is_other_quantity(std::string_view name) {
  if (const auto unit = unit_in(name)) {  // the highest power of an interval is not its mean
    const auto words = words_of(name);
    const auto before_unit = words.size() > 1 ? words[words.size() - 2] : "";
    return is_power(*unit) && mentions_any(name, {"max", "maximum"}) &&
           has_item(Words{"max", "maximum", "power", "demand"}, before_unit);
  }
  return !context_in(name) &&
         (csv::same_name(name, "gas") || csv::same_name(name, "current (a)") ||
          contains_any(name, {"%", "m³", "m3", "€", "$", "£"}) ||
          mentions_any(
              name, {"voltage", "volts", "amps", "kvarh", "kvar", "kva", "mw", "mwh", "factor",
                     "pf", "therms", "ccf", "hz", "cost", "costs", "kosten", "eur", "usd", "gbp"}));
}

/// Whether its numbers count, time or identify something, and measure nothing.
inline bool names_a_code(std::string_view name) {
  const auto words = words_of(name);
  if (words.empty() || unit_in(name) || context_in(name)) return false;
  const bool is_plain = !has_digit(name);  // "Circuit no 5" is a load
  return lowercase(name) == "unnamed: 0" || contains_any(name, {"nummer"}) ||
         mentions_any(
             name, {"mprn", "mpan", "nmi", "ean", "prm", "obis", "serial", "account", "duration",
                    "dauer", "duur", "durée", "resolution", "postcode", "latitude", "longitude"}) ||
         (is_plain && has_item(Words{"id", "number", "no", "nr", "code", "type", "status", "flag",
                                     "quality", "version", "length", "minutes", "seconds"},
                               words.back())) ||
         (is_plain && words.size() == 1 &&
          has_item(Words{"index", "instant", "row", "product", "interval", "period", "step", "year",
                         "month", "week", "weekday", "hour", "tariff", "register", "note", "notes",
                         "description", "comment"},
                   words.front()));
}

/// Also by its OBIS code, such as 1-0:2.8.0.
inline bool names_an_export(std::string_view name) {
  return mentions_any(name, {"export", "exports", "exported", "return", "returned", "received",
                             "injection", "injectie", "feedin", "sold", "surplus", "eksport"}) ||
         contains_any(concat(':', name), {"feed-in", "feed in", "feed_in", "to grid", "to_grid",
                                          "einspeis", "eingespeist", "teruglever", "excedent",
                                          "immess", "oddan", ":2.8.", " 2.8.", ":2.29."});
}

/// Such as "utc_offset_seconds" or "Time zone", but not "Carbon offset".
inline bool names_a_clock(std::string_view name) {
  const auto fits = [](const std::string& word) {
    return has_item(Words{"utc", "gmt", "time", "zone", "timezone", "tz", "offset", "utcoffset",
                          "from", "in", "hours", "minutes", "min", "seconds", "sec", "s"},
                    word);
  };
  return (contains_any(name, {"offset", "tz"}) ||
          (contains_any(name, {"zone"}) && contains_any(name, {"time"}))) &&
         std::ranges::all_of(words_of(name), fits);
}

inline bool names_an_end(std::string_view name) {
  return mentions_any(name, {"to", "end", "ending", "ends", "until", "stop", "til", "till", "bis",
                             "ende", "tot", "fin", "fine", "fim", "final", "hasta", "koniec"}) ||
         contains_any(name, {"endtime", "enddat", "endzeit", "slut", "eind", "loppu"});
}

inline bool names_a_start(std::string_view name) {
  return mentions_any(
             name, {"from", "fra", "von", "van", "debut", "début", "desde", "inicio", "inizio"}) ||
         contains_any(name, {"start", "begin", "alku"});
}

}  // namespace hxai::meter
