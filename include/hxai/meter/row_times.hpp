#pragma once

#include <chrono>
#include <cstddef>
#include <istream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/meter/dialect.hpp>
#include <hxai/meter/names.hpp>
#include <hxai/meter/wall_clock.hpp>

namespace hxai::meter {

/// Which columns say when a row was measured, judged from the names and the first row.
class RowTimes {
 public:
  RowTimes(std::istream& in, const Header& header, std::optional<DateOrder> dates)
      : start_{header.time_column} {
    const auto cells = sample_row(in, header);
    const std::size_t width = std::min(cells.size(), header.names.size());
    const auto first_where = [&](const auto& wanted) -> std::optional<std::size_t> {
      for (std::size_t column = 0; column < width; ++column) {
        if (wanted(cells[column], header.names[column])) return column;
      }
      return std::nullopt;
    };
    const auto is_clock = [](std::string_view cell) { return read_time_of_day(cell).has_value(); };
    const auto start = first_where([](std::string_view cell, const auto& name) {
      return is_stamp(cell) && !names_an_end(name);
    });
    const auto end = first_where([](std::string_view cell, const auto& name) {
      return is_stamp(cell) && names_an_end(name);
    });
    end_clock_ = first_where([&](std::string_view cell, const auto& name) {
      return is_clock(cell) && names_an_end(name);
    });
    if (names_an_end(header.names[start_])) start_ = start.value_or(start_);
    if (end != start_) end_ = end;
    marks_ends_ = end == start_;

    if (is_bare_date(cells[start_])) {
      clock_ = first_where([&](std::string_view cell, const auto& name) {
        return is_clock(cell) && !names_an_end(name);
      });
      if (!clock_)
        clock_ = first_where([](std::string_view /*cell*/, const auto& name) {
          return has_item(std::array{"hr", "hour"}, lowercase(name));
        });
      if (!clock_ && end_clock_) {
        clock_ = std::exchange(end_clock_, std::nullopt);
        marks_ends_ = true;
      }
    }
    for (std::size_t column = 0; column < width; ++column) {
      const bool is_text_time = is_stamp(cells[column]) && !parse_number<double>(cells[column]);
      if (is_text_time || column == start_ || column == end_ || column == clock_ ||
          column == end_clock_)
        used_.push_back(column);
    }
    Header dated = header;
    dated.time_column = start_;
    order_ = dates ? *dates : find_date_order(in, dated);
  }

  const std::vector<std::size_t>& columns() const { return used_; }
  std::size_t start_column() const { return start_; }
  /// Whether a row's only time is the end of its interval.
  bool marks_ends() const { return marks_ends_; }
  bool has_lengths() const { return end_ || end_clock_; }

  Stamp start_of(std::span<const std::string_view> cells) const {
    return stamp_at(cells, start_, clock_);
  }

  /// How long the row that starts at `start` lasts, if it has an end.
  Duration length_of(std::span<const std::string_view> cells, Moment start,
                     const WallClock& clock) const {
    Stamp end = stamp_at(cells, end_.value_or(start_), end_clock_);
    if (!end_ && end.clock < start_of(cells).clock) end.clock += std::chrono::days{1};
    const Duration length = clock.first_after(start, end) - start;
    if (length.count() <= 0 || length > max_row_length)
      throw InputError{R"(its end is not within 20 days after its start; is "timezone" right?)"};
    // Some exports end an interval on its last minute or second.
    for (const Duration last :
         {Duration{std::chrono::seconds{1}}, Duration{std::chrono::minutes{1}}}) {
      if (((length + last) % std::chrono::minutes{15}).count() == 0) return length + last;
    }
    return length;
  }

 private:
  /// The first row; or, where rows may be spoilt, the first of twenty with the most times in it.
  static std::vector<std::string> sample_row(std::istream& in, const Header& header) {
    const auto is_time = [](std::string_view cell) {
      return !parse_number<double>(cell) && (is_stamp(cell) || read_time_of_day(cell));
    };
    std::vector<std::string> best;
    auto rows = header.rows(in);
    for (int left = header.skipping.unreadable ? 20 : 1; left > 0 && rows.next();) {
      const auto& cells = rows.cells();
      if (header.time_column >= cells.size() || !is_stamp(cells[header.time_column])) continue;
      if (best.empty() ||
          std::ranges::count_if(cells, is_time) > std::ranges::count_if(best, is_time))
        best.assign(cells.begin(), cells.end());
      --left;
    }
    if (best.empty()) throw InputError{"it changed while it was read"};
    return best;
  }

  Stamp stamp_at(std::span<const std::string_view> cells, std::size_t column,
                 std::optional<std::size_t> clock) const {
    auto stamp = read_stamp(cells[column], order_);
    if (!stamp) throw InputError{quote(cells[column]) + " is not a time such as 2024-03-01 17:00"};
    if (!clock) return *stamp;
    const auto hour = parse_number<unsigned>(cells[*clock]);
    if (hour > 23U)
      throw InputError{"its hour is " + quote(cells[*clock]) +
                       ", and hours must be counted from 0 to 23"};
    const auto time =
        hour ? Stamp{LocalMoment{std::chrono::hours{*hour}}} : read_time_of_day(cells[*clock]);
    if (!time) throw InputError{quote(cells[*clock]) + " is not a time of day"};
    return {std::chrono::floor<std::chrono::days>(stamp->clock) + time->clock.time_since_epoch(),
            time->utc_offset};
  }

  std::size_t start_;
  std::optional<std::size_t> clock_;  ///< The time of day, if the start is only a date.
  std::optional<std::size_t> end_;
  std::optional<std::size_t> end_clock_;
  std::vector<std::size_t> used_;
  DateOrder order_{};
  bool marks_ends_ = false;
};

}  // namespace hxai::meter
