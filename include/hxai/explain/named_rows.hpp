#pragma once
// Rows to explain, from CSV.

#include <cstddef>
#include <filesystem>
#include <istream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/file.hpp>
#include <hxai/csv/header.hpp>
#include <hxai/explain/model_file.hpp>

namespace hxai {

struct NamedRows {
  std::vector<std::string> names;  ///< Of the model's features, in its order.
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> values;
  std::vector<std::string> notes;
};

namespace detail {

/// The row with the most of the model's names, or else the first with as many cells as it has
/// features.
inline csv::Header feature_header(std::istream& in, const TreeModel& model) {
  std::set<std::string> wanted;
  for (const auto& name : model.feature_names) wanted.insert(lowercase(name));
  csv::Header best;
  std::ptrdiff_t best_fit = -1;
  for (const char delimiter : {',', ';', '\t'}) {
    csv::CsvReader reader{in, delimiter};
    for (std::size_t row = 0; row <= csv::max_title_rows && reader.next(); ++row) {
      const auto& cells = reader.cells();
      const auto is_name = [&](std::string_view cell) {
        return wanted.empty() ? !cell.empty() : wanted.contains(model.name_for(lowercase(cell)));
      };
      auto fit = std::ranges::count_if(cells, is_name);
      if (wanted.empty() && fit != model.ensemble.features()) fit = 0;
      if (fit <= best_fit) continue;
      best_fit = fit;
      best = {delimiter, reader.line(), {cells.begin(), cells.end()}};
    }
  }
  if (best.names.empty()) throw InputError{"it is empty"};
  return best;
}

/// For each of the model's features, its column.
inline std::vector<std::size_t> feature_columns(const csv::Header& header, const TreeModel& model) {
  std::vector<std::size_t> columns;
  columns.reserve(header.names.size());
  std::vector<std::string> names = header.names;
  for (auto& name : names) name = model.name_for(name);
  for (const auto& name : model.feature_names)
    columns.push_back(csv::find_name(names, model.name_for(name)));
  if (!model.feature_names.empty()) return columns;

  for (std::size_t column = 0; column < header.names.size(); ++column) {
    if (!header.names[column].empty()) columns.push_back(column);
  }
  model.ensemble.check_columns(std::ssize(columns));
  // Pandas calls unnamed columns 0, 1, 2...; any other numbers are a first row of data.
  for (std::size_t position = 0; const auto column : columns) {
    const auto& name = header.names[column];
    if (parse_number<double>(name) && name != std::to_string(position)) {
      throw InputError{
          concat("line ", header.line, " must name the columns, but holds the number ", name)};
    }
    ++position;
  }
  return columns;
}

class FeatureReader {
 public:
  FeatureReader(std::istream& in, const TreeModel& model, std::optional<csv::DecimalMark> decimal)
      : header_{feature_header(in, model)},
        columns_{feature_columns(header_, model)},
        codes_(columns_.size()) {
    for (std::size_t feature = 0; feature < model.category_names.size(); ++feature) {
      for (double code = 0; const auto& name : model.category_names[feature]) {
        const auto [entry, is_new] = codes_[feature].emplace(csv::trimmed(name), code++);
        if (!is_new) entry->second = in_doubt;
      }
    }
    decimal_ = decimal ? *decimal : csv::find_decimal_mark(in, header_, columns_);
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    names.reserve(columns_.size());
    for (const auto column : columns_) names.push_back(header_.names[column]);
    return names;
  }

  /// A row without values keeps its place, so that results line up with the file. Only at the end,
  /// where spreadsheets leave them, is it dropped.
  std::vector<double> read(std::istream& in, std::vector<std::string>& notes) const {
    std::vector<double> values;
    std::size_t empty_rows = 0;
    bool has_cells = false;
    for (auto rows = header_.rows(in); rows.next_line();) {
      if (std::ranges::all_of(rows.cells(), &std::string_view::empty)) {
        has_cells = has_cells || !rows.is_blank();
        empty_rows += !rows.is_blank() || header_.names.size() == 1 ? 1U : 0U;
        continue;
      }
      if (empty_rows > 0)
        notes.push_back(concat(counted(empty_rows, "row"), " without values above line ",
                               rows.line(), " explained as all missing"));
      values.resize(values.size() + std::exchange(empty_rows, 0) * columns_.size(), std::nan(""));
      has_cells = false;
      header_.check_width(rows, std::ranges::max(columns_) + 1);
      for (std::size_t feature = 0; feature < columns_.size(); ++feature)
        values.push_back(value_of(rows, feature));
      if (values.size() == columns_.size() &&
          std::ranges::all_of(values, [](double value) { return std::isnan(value); })) {
        notes.push_back(
            concat("line ", rows.line(), " has no values, and is explained as all missing"));
      }
    }
    if (has_cells)
      notes.push_back(counted(empty_rows, "empty row") +
                      " at the end left out; write NaN to have one explained");
    return values;
  }

 private:
  static constexpr double in_doubt = -1;  ///< In place of a code, as cells are read trimmed.

  double value_of(const csv::CsvReader& rows, std::size_t feature) const {
    const std::string_view cell = rows.cells()[columns_[feature]];
    const auto& codes = codes_[feature];
    const auto fail = [&](std::string_view why) {
      rows.fail(concat("column ", quote(header_.names[columns_[feature]]), " holds ", quote(cell),
                       ", which ", why));
    };
    if (const auto code = codes.find(cell); code != codes.end()) {
      if (code->second == in_doubt) fail("fits several categories that differ only in spaces");
      return code->second;
    }
    if (codes.empty() && (cell == "True" || cell == "False")) return cell == "True" ? 1 : 0;
    const auto number = csv::read_number(cell, decimal_);
    if (number && (codes.empty() || std::isnan(*number))) return *number;
    // Pandas writes 3.0 for the category 3 once a column has a missing value.
    const auto code = number ? codes.find(shortest(*number)) : codes.end();
    if (code == codes.end()) {
      fail(codes.empty() ? "is not a number"
                         : "is not one of the model's categories; leave it empty if it is missing");
    }
    return code->second;
  }

  csv::Header header_;
  std::vector<std::size_t> columns_;
  std::vector<std::map<std::string, double, std::less<>>> codes_;
  csv::DecimalMark decimal_;
};

}  // namespace detail

/// Columns are matched by name, and others are ignored. A model without names goes by position.
inline NamedRows read_rows(const std::filesystem::path& path, const TreeModel& model,
                           std::optional<csv::DecimalMark> decimal = {}) {
  return at_place(printable(path.string()), [&]() -> NamedRows {
    auto in = open_input(path);
    const detail::FeatureReader reader{in, model, decimal};
    std::vector<std::string> notes;
    const std::vector<double> values = reader.read(in, notes);
    const Eigen::Index features = model.ensemble.features();
    return {
        model.feature_names.empty() ? reader.names() : model.feature_names,
        decltype(NamedRows::values)::Map(values.data(), std::ssize(values) / features, features),
        std::move(notes)};
  });
}

}  // namespace hxai
