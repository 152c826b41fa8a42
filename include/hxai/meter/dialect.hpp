#pragma once
// How a file is written: found from the file where it shows, and otherwise asked for.

#include <algorithm>
#include <cstddef>
#include <istream>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>
#include <hxai/csv/header.hpp>
#include <hxai/meter/names.hpp>
#include <hxai/meter/settings.hpp>
#include <hxai/meter/stamp.hpp>

namespace hxai::meter {

struct Header : csv::Header {
  std::size_t time_column = 0;
  std::vector<std::string> units{};  ///< From a row below the names, if there is one.

  /// Where to look for a column's unit.
  const std::string& unit_text(std::size_t column) const {
    return column < units.size() && !csv::is_missing_mark(units[column]) ? units[column]
                                                                         : names[column];
  }
};

namespace detail {

inline bool is_row_of_units(const std::vector<std::string_view>& cells) {
  const auto is_unit = [](std::string_view cell) {
    return csv::is_missing_mark(cell) || cell.starts_with('[') || cell.starts_with('(') ||
           cell.starts_with("°") || (cell.size() <= 3 && unit_in(cell)) ||
           (cell.size() <= 9 && is_per_energy(cell));
  };
  // Under the time there may be its format.
  return cells.size() > 1 && std::ranges::all_of(std::span{cells}.subspan(1), is_unit);
}

/// A time in writing comes before a number that could be one.
inline std::size_t time_column_of(const std::vector<std::string_view>& cells) {
  auto time = std::ranges::find_if(
      cells, [](auto cell) { return is_stamp(cell) && !parse_number<double>(cell); });
  if (time == cells.end()) time = std::ranges::find_if(cells, is_stamp);
  return static_cast<std::size_t>(time - cells.begin());
}

inline std::ptrdiff_t count_named(const auto& names) {
  return std::ranges::count_if(names, [](const auto& name) { return !name.empty(); });
}

/// Whether a row with no time in it is spoilt data below a header that is known, not other names.
inline bool is_spoilt(const std::vector<std::string_view>& cells, std::ptrdiff_t names_known) {
  const auto is_figure = [](std::string_view cell) {
    return cell.find_first_of("0123456789") == 0;
  };
  return names_known > 1 && count_named(cells) <= names_known &&
         (count_named(cells) == 1 || std::ranges::any_of(cells, is_figure));
}

}  // namespace detail

/// The header is the widest row of names that has a row with a time right below it.
inline Header find_header(std::istream& in, csv::Skipping skipping = {}) {
  Header best;
  std::size_t best_rows = 0;
  const auto named = [](const Header& header) { return detail::count_named(header.names); };
  for (const char delimiter : {',', ';', '\t'}) {
    csv::CsvReader reader{in, delimiter, skipping};
    Header above;
    for (std::size_t row = 0; row <= csv::max_title_rows + 1 && reader.next(); ++row) {
      const auto& cells = reader.cells();
      above.time_column = detail::time_column_of(cells);
      if (above.time_column < cells.size()) {
        // Of equals the later wins, as a title can hold a date too, but not if it only repeats the
        // header.
        const bool better = named(above) > named(best) ||
                            (named(above) == named(best) && delimiter == best.delimiter &&
                             best_rows == 1 && above.names != best.names);
        if (above.time_column < above.names.size() && above.names.size() > 1 && better) {
          best = above;
          best_rows = 0;
        }
        best_rows += delimiter == best.delimiter ? 1U : 0U;
        above = {};
      } else if (named(above) > 1 && above.names.size() == cells.size() &&
                 detail::is_row_of_units(cells)) {
        above.units.assign(cells.begin(), cells.end());
        above.line = reader.line();
      } else if (!skipping.unreadable ||
                 !detail::is_spoilt(cells, std::max(named(above), named(best)))) {
        above = {{delimiter, reader.line(), {cells.begin(), cells.end()}}};
      }
    }
  }
  if (best.names.empty()) {
    throw InputError{
        "found no time that it can read below a row of column names. Write times as 2024-03-01 "
        "17:00, with no zone's name, and put commas, semicolons or tabs between the cells"};
  }
  best.skipping = skipping;
  return best;
}

inline DateOrder find_date_order(std::istream& in, const Header& header) {
  const auto [order, doubt] =
      csv::weigh<DateOrder>(header.rows(in), {&header.time_column, 1}, read_stamp);
  if (!order && doubt) {
    throw UnknownDateOrder{*doubt +
                           R"( may have the day or the month first; set "dates" to dmy or mdy)"};
  }
  return order.value_or(DateOrder::dmy);
}

}  // namespace hxai::meter
