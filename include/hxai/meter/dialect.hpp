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
#include <hxai/meter/csv.hpp>
#include <hxai/meter/names.hpp>
#include <hxai/meter/number.hpp>
#include <hxai/meter/settings.hpp>
#include <hxai/meter/stamp.hpp>

namespace hxai::meter {

struct Header {
  char delimiter = ',';
  std::size_t line = 0;
  std::vector<std::string> names;
  std::size_t time_column = 0;

  std::vector<std::string> units{};  ///< From a row below the names, if there is one.

  Skipping skipping{};

  std::size_t column(const std::string& name) const { return find_name(names, name); }

  /// Where to look for a column's unit.
  const std::string& unit_text(std::size_t column) const {
    return column < units.size() && !is_missing_mark(units[column]) ? units[column] : names[column];
  }

  /// Throws unless the row has the cells that are needed, and nothing beyond the names.
  void check_width(const CsvReader& row, std::size_t needed) const {
    const auto& cells = row.cells();
    const auto overflow = std::span{cells}.subspan(std::min(cells.size(), names.size()));
    if (cells.size() < needed || !std::ranges::all_of(overflow, &std::string_view::empty)) {
      row.fail(concat("it has ", counted(cells.size(), "cell"), " under ", names.size(),
                      " column names"));
    }
  }

  /// A reader whose next row is the first of the data.
  CsvReader rows(std::istream& in) const {
    CsvReader reader{in, delimiter, skipping};
    while (reader.line() < line && reader.next()) {
    }
    return reader;
  }
};

inline constexpr std::size_t max_title_rows = 100;

namespace detail {

inline bool is_row_of_units(const std::vector<std::string_view>& cells) {
  const auto is_unit = [](std::string_view cell) {
    return is_missing_mark(cell) || cell.starts_with('[') || cell.starts_with('(') ||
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
inline Header find_header(std::istream& in, Skipping skipping = {}) {
  Header best;
  std::size_t best_rows = 0;
  const auto named = [](const Header& header) { return detail::count_named(header.names); };
  for (const char delimiter : {',', ';', '\t'}) {
    CsvReader reader{in, delimiter, skipping};
    Header above;
    for (std::size_t row = 0; row <= max_title_rows + 1 && reader.next(); ++row) {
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
        above = {delimiter, reader.line(), {cells.begin(), cells.end()}};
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

namespace detail {

/// Of two ways to read some columns, the one that a cell rules in. `doubt` describes the first
/// cell that reads differently in each, and matters only if no cell decides.
template <class Way>
struct Evidence {
  std::optional<Way> way{};
  std::optional<std::string> doubt{};
};

template <class Way, class Read>
Evidence<Way> weigh(CsvReader rows, std::span<const std::size_t> columns, const Read& read) {
  Evidence<Way> evidence;
  while (rows.next()) {
    for (const auto column : columns) {
      if (column >= rows.cells().size() || is_missing_mark(rows.cells()[column])) continue;
      const auto cell = rows.cells()[column];
      const auto first = read(cell, Way{0});
      const auto second = read(cell, Way{1});
      if (first.has_value() != second.has_value()) return {first ? Way{0} : Way{1}};
      if (first != second && !evidence.doubt) {
        evidence.doubt = concat("line ", rows.line(), ": ", quote(cell));
      }
    }
  }
  return evidence;
}

}  // namespace detail

inline DateOrder find_date_order(std::istream& in, const Header& header) {
  const auto [order, doubt] =
      detail::weigh<DateOrder>(header.rows(in), {&header.time_column, 1}, read_stamp);
  if (!order && doubt) {
    throw InputError{*doubt + R"( may have the day or the month first; set "dates" to dmy or mdy)"};
  }
  return order.value_or(DateOrder::dmy);
}

inline DecimalMark find_decimal_mark(std::istream& in, const Header& header,
                                     std::span<const std::size_t> columns) {
  const auto [mark, doubt] = detail::weigh<DecimalMark>(header.rows(in), columns, read_number);
  if (mark || !doubt) return mark.value_or(DecimalMark::point);
  // Commas between cells go with decimal points, and semicolons with decimal commas.
  const bool has_comma = doubt->find(',') != std::string::npos;
  if (header.delimiter == ',' && !has_comma) return DecimalMark::point;
  if (header.delimiter == ';' && has_comma) return DecimalMark::comma;
  throw InputError{*doubt + R"( may hold decimals or thousands; set "decimal" to point or comma)"};
}

}  // namespace hxai::meter
