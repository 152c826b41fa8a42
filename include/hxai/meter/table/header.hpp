#pragma once
// Where a file's table starts, and what stands above it.

#include <algorithm>
#include <cstddef>
#include <istream>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>
#include <hxai/csv/header.hpp>
#include <hxai/meter/names.hpp>
#include <hxai/meter/settings.hpp>
#include <hxai/meter/stamp.hpp>

namespace hxai::meter {

using Cells = std::vector<std::string>;

inline constexpr std::array delimiters{',', ';', '\t'};

struct Header : csv::Header {
  std::size_t time_column = 0;
  Cells units{};  ///< From a row below the names, if there is one.

  /// Where to look for a column's unit.
  const std::string& unit_text(std::size_t column) const {
    return column < units.size() && !csv::is_missing_mark(units[column]) ? units[column]
                                                                         : names[column];
  }
};

/// A time in writing comes before a number that could be one, and a code last. Past the end if
/// there is none.
inline std::size_t time_column_of(std::span<const std::string_view> cells, const Cells& names) {
  std::size_t number = cells.size();
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (!is_time(cells[column])) continue;
    if (!parse_number<double>(cells[column])) return column;
    if (number == cells.size() || (number < names.size() && names_a_code(names[number])))
      number = column;
  }
  return number;
}

namespace detail {

inline bool is_row_of_units(const std::vector<std::string_view>& cells) {
  const auto is_unit = [](std::string_view cell) {
    return csv::is_missing_mark(cell) || cell.starts_with('[') || cell.starts_with('(') ||
           cell.starts_with("°") || is_bare_unit(cell) || without_currency(cell) == "" ||
           (cell.size() <= 9 && (is_per_energy(cell) || is_per_area(cell)));
  };
  // Under the time there may be its format.
  return cells.size() > 1 && std::ranges::all_of(std::span{cells}.subspan(1), is_unit) &&
         (is_unit(cells[0]) || contains_any(cells[0], {"yy", "jj", "hh", "utc", "unit", "iso"}));
}

inline std::ptrdiff_t count_named(const auto& names) {
  return std::ranges::count_if(names, [](const auto& name) { return !name.empty(); });
}

/// Whether a row with no time in it is spoilt data below those names, and not other names. Names
/// may start with a figure, but are never fractions.
inline bool is_spoilt(const auto& cells, const Cells& names, bool is_likely) {
  const auto is_fraction = [](std::string_view cell) {
    return cell.find_first_of(".,") != std::string_view::npos && csv::is_number(cell);
  };
  return count_named(names) > 1 && count_named(cells) <= count_named(names) &&
         (is_likely ? count_named(cells) == 1 || std::ranges::any_of(cells, starts_with_digit)
                    : std::ranges::any_of(cells, is_fraction));
}

/// A row of names, and the rows with times below it.
struct Block {
  Header header{};
  std::size_t width = 0;
  bool has_days = false;  ///< Its first time is a bare date.
  std::size_t rows = 0;

  /// Whether what stands between the two is only the header again, or a spoilt row.
  bool goes_on_as(const Block& next) const {
    const bool is_alike = next.width == width && next.has_days == has_days &&
                          next.header.time_column == header.time_column;
    return rows > 0 &&
           (next.header.names == header.names ||
            (is_alike && (rows > 1 || is_spoilt(next.header.names, header.names, true))));
  }
};

/// Of equals the later, as a title can hold a date too.
inline Block longest_block(csv::CsvReader reader, char delimiter, bool forgives) {
  Block longest;
  Block block;
  Header above;
  const auto close = [&] {
    if (block.rows >= longest.rows) longest = std::move(block);
  };
  for (std::size_t row = 0;
       row <= (block.rows > 0 ? 2 : 1) * (csv::max_title_rows + 1) && reader.next(); ++row) {
    const auto& cells = reader.cells();
    above.time_column = time_column_of(cells, above.names);
    if (above.time_column < cells.size()) {
      if (above.time_column < above.names.size() && above.names.size() > 1) {
        Block next{above, cells.size(), is_bare_date(cells[above.time_column])};
        if (!block.goes_on_as(next)) {
          close();
          block = std::move(next);
        }
      }
      above = {};
      if (!block.header.names.empty() && ++block.rows > csv::max_title_rows) break;
    } else if (count_named(above.names) > 1 && above.names.size() == cells.size() &&
               is_row_of_units(cells)) {
      above.units.assign(cells.begin(), cells.end());
      above.line = reader.line();
    } else if (!is_spoilt(cells, above.names, forgives)) {
      above = {{delimiter, reader.line(), {cells.begin(), cells.end()}}};
    }
  }
  close();
  return longest;
}

/// It has no rows if there is none.
inline Block find_block(std::istream& in, csv::Skipping skipping) {
  Block best;
  for (const char delimiter : delimiters) {
    Block block = longest_block({in, delimiter, skipping}, delimiter, skipping.unreadable);
    if (std::pair{block.rows, block.width} > std::pair{best.rows, best.width})
      best = std::move(block);
    if (best.rows > csv::max_title_rows) break;
  }
  best.header.skipping = skipping;
  return best;
}

inline Header header_of(Block block) {
  if (block.rows > 0) return std::move(block.header);
  throw InputError{
      "found no time that it can read below a row of column names. Write times as 2024-03-01 "
      "17:00, with no zone's name, and put commas, semicolons or tabs between the cells"};
}

}  // namespace detail

/// The row of names that has the most rows with a time right below it.
inline Header find_header(std::istream& in, csv::Skipping skipping = {}) {
  return detail::header_of(detail::find_block(in, skipping));
}

/// From the first date that can be read in one order only.
inline DateOrder find_date_order(auto rows, std::size_t column) {
  const auto read = [](std::string_view cell, DateOrder order) -> std::optional<Stamp> {
    if (cell.find_first_not_of(digits) == 4) return std::nullopt;  // the year comes first
    const auto stamp = read_stamp(cell, order);
    const auto range = stamp ? std::nullopt : split_range(cell);
    return range ? read_stamp(range->from, order) : stamp;
  };
  const auto [order, doubt] = csv::weigh<DateOrder>(std::move(rows), {&column, 1}, read);
  if (!order && doubt) {
    throw NeedsSetting{
        *doubt + R"( may have the day or the month first; set "dates" to dmy or mdy)",
        "dates",
        {"dmy", "mdy"}};
  }
  return order.value_or(DateOrder::dmy);
}

}  // namespace hxai::meter
