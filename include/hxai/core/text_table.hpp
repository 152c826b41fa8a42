#pragma once

#include <algorithm>
#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hxai {

/// Columns of text for a terminal.
class TextTable {
 public:
  /// `alignment` has an 'l' or an 'r' for each column.
  TextTable(std::string alignment, std::vector<std::string> heading)
      : alignment_{std::move(alignment)}, widths_(alignment_.size()) {
    add(std::move(heading));
  }

  void add(std::vector<std::string> row) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths_.at(column) = std::max(widths_.at(column), width_of(row[column]));
    }
    rows_.push_back(std::move(row));
  }

  const std::string& alignment() const { return alignment_; }
  /// The heading first.
  const std::vector<std::vector<std::string>>& rows() const { return rows_; }

  friend std::ostream& operator<<(std::ostream& out, const TextTable& table) {
    for (const auto& row : table.rows_) {
      std::string line;
      for (std::size_t column = 0; column < row.size(); ++column) {
        const std::string padding(table.widths_[column] - width_of(row[column]), ' ');
        line += "  ";
        line += table.alignment_[column] == 'r' ? padding + row[column] : row[column] + padding;
      }
      out << line.erase(line.find_last_not_of(' ') + 1) << '\n';
    }
    return out;
  }

 private:
  /// Characters, not bytes: UTF-8 continuation bytes take no room.
  static std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
  }

  std::string alignment_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace hxai
