#pragma once
// Opt-in: needs Abseil. Link hxai::timezones.
// What each column of a table holds, judged from its name and its cells.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/meter/table/row_times.hpp>

namespace hxai::meter {

/// "0.5 kWh" as its number and its unit. Any other cell has no unit.
inline std::pair<std::string_view, std::string_view> split_amount(std::string_view cell) {
  const auto end = cell.find_last_of(digits) + 1;
  const auto unit = csv::trimmed(cell.substr(end));
  if (end == 0 || unit.empty() || !is_bare_unit(unit)) return {cell, {}};
  return {cell.substr(0, end), unit};
}

inline std::optional<double> read_amount(std::string_view cell, DecimalMark mark) {
  const auto number = csv::read_number(cell, mark);
  return number ? number : csv::read_number(split_amount(cell).first, mark);
}

inline std::optional<double> read_amount_or_money(std::string_view cell, DecimalMark mark) {
  const auto amount = read_amount(cell, mark);
  const auto money = amount ? std::nullopt : without_currency(cell);
  return money ? csv::read_number(*money, mark) : amount;
}

inline bool is_money(std::string_view cell) {
  return csv::is_number(without_currency(cell).value_or(""));
}

inline bool is_amount(std::string_view cell) { return csv::is_number(split_amount(cell).first); }

struct Column {
  static constexpr std::size_t most_values = 8;

  std::size_t index;
  bool has_number = false;
  bool has_text = false;
  bool has_blank = false;
  bool has_units = false;  ///< After its numbers.
  bool is_code = false;    ///< Its numbers count, time or identify something.
  Cells values{};          ///< The first few that differ.

  bool is_measure() const { return has_number && !is_code; }
  bool is_text() const { return has_text && !has_number; }
};

namespace detail {

/// A meter's number or an interval's length is whole, hardly changes, and is too large for a load.
inline bool may_be_code(std::string_view cell, std::optional<Unit> unit) {
  const auto whole = parse_number<std::uint64_t>(cell);
  if (!whole) return false;
  const bool is_length = has_item(std::array{15U, 30U, 60U}, *whole) && unit != Unit::watt;
  return is_length || has_item(std::array{900U, 1800U, 3600U}, *whole) ||
         static_cast<double>(*whole) * to_kilo(unit.value_or(Unit::watt)) >= 5;
}

/// True once no other cell can change what is known of the column.
inline bool look_at(Column& column, std::string_view cell, std::optional<Unit> unit) {
  column.has_blank = column.has_blank || cell.empty();
  if (has_item(column.values, cell) || csv::is_missing_mark(cell)) return false;
  if (column.values.size() < Column::most_values) column.values.emplace_back(cell);
  if (!is_amount(cell)) {
    column.has_text = true;
    return false;
  }
  column.has_number = true;
  column.has_units = !split_amount(cell).second.empty();
  column.is_code = column.values.size() <= 2 && may_be_code(cell, unit);
  return !column.is_code;
}

}  // namespace detail

/// All that are no times. `unit` is that of the columns whose names give none.
inline std::vector<Column> survey(const Table& table, const RowTimes& times,
                                  std::optional<Unit> unit) {
  const Header& header = table.header;
  std::vector<Column> columns;
  for (std::size_t index = 0; index < header.names.size(); ++index) {
    if (!has_item(times.columns(), index) && !header.names[index].empty())
      columns.push_back({index});
  }
  std::vector<Column*> open;
  open.reserve(columns.size());
  for (Column& column : columns) open.push_back(&column);
  // Under a name with a unit, a meter that is dead at first need not be waited for.
  const auto is_dead_meter = [&](Column* column, const Rows& row) {
    column->has_number =
        csv::is_missing_mark(row[column->index]) && unit_in(header.unit_text(column->index));
    return column->has_number;
  };
  std::size_t count = 0;
  for (auto rows = table.rows(); !open.empty() && rows.next();) {
    if (times.lacks_time(rows)) continue;
    if (++count == 1) std::erase_if(open, [&](Column* one) { return is_dead_meter(one, rows); });
    std::erase_if(
        open, [&](Column* column) { return detail::look_at(*column, rows[column->index], unit); });
  }

  const bool some_vary = std::ranges::any_of(columns, &Column::is_measure);
  for (Column& column : columns) {
    const std::string& name = header.unit_text(column.index);
    column.is_code = column.is_code && some_vary && count > 2 * column.values.size() &&
                     !unit_in(name) && !context_in(name);
    column.is_code = column.is_code || names_a_code(name);
    if (table.unfold) column.is_code = column.index + 1 < header.names.size();
  }
  return columns;
}

}  // namespace hxai::meter
