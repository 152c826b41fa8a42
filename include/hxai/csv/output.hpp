#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <ostream>
#include <string>
#include <string_view>

#include <hxai/core/text.hpp>

namespace hxai {

/// A name as a CSV cell. An apostrophe keeps a spreadsheet from running it as a formula.
inline std::string csv_text(std::string_view text) {
  std::string cell = printable(text);
  const auto first = cell.find_first_not_of(' ');
  if (first != std::string::npos && has_item(std::string_view{"=+-@"}, cell[first]))
    cell.insert(0, 1, '\'');
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted{'"'};
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

/// Empty for NaN.
inline void write_csv_number(std::ostream& out, double value, int digits) {
  if (std::isnan(value)) return;
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::general, digits).ptr;
  out.write(text.data(), end - text.data());
}

}  // namespace hxai
