#pragma once
// Opt-in: needs Abseil. Link hxai::timezones.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/meter/table/channels.hpp>
#include <hxai/meter/table/labels.hpp>

namespace hxai::meter {

/// The series that a table holds: one for each label and field. Without labels, all rows have the
/// same empty one.
class Contents {
 public:
  /// A column that may hold readings.
  struct Field {
    Column column;
    std::optional<std::size_t> unit_column{};

    std::string_view unit_in_row(const Rows& row) const {
      const auto cell = row[*unit_column];
      return unit_column == column.index ? split_amount(cell).second : cell;
    }
  };

  Contents(const Table& table, const RowTimes& times, const Settings& settings)
      : header_{&table.header},
        title_unit_{unit_in(table.titles)},
        columns_{survey(table, times, title_unit_.empty() ? settings.unit : unit_in(title_unit_))},
        labels_{find_labels(table, times, columns_, settings.columns)} {
    choose_fields(table);
    find_unit_columns();
    for (Field& field : fields_) field.unit_column = unit_column_of(field.column);
    if (std::ranges::any_of(fields_, [&](const Field& field) { return states_own_unit(field); }))
      title_unit_.clear();
    list_labels(table, times);
  }

  bool has_labels() const { return !labels_.empty(); }
  const std::vector<Field>& fields() const { return fields_; }
  /// For each label in the order of their first rows, one for each field.
  const std::vector<Candidate>& candidates() const { return candidates_; }

  /// The place of the row's label, unless that came while the file was read.
  std::optional<std::size_t> label_of(const Rows& row) const {
    if (labels_.empty()) return 0;
    const auto found = places_.find(key_of(label_in(row)));
    return found == places_.end() ? std::nullopt : std::optional{found->second};
  }

 private:
  const std::string& unit_text(const Column& column) const {
    return header_->unit_text(column.index);
  }

  bool states_own_unit(const Field& field) const {
    return field.unit_column || unit_in(unit_text(field.column));
  }

  static bool may_be_load(const std::string& name) {
    return !context_in(name) && !is_other_quantity(name);
  }

  /// Also one that no load is read in, such as MWh. A currency is rather that of a cost.
  static bool is_any_unit(const std::string& cell) {
    return is_bare_unit(cell) ||
           has_item(Words{"mwh", "mw", "kvarh", "m3", "m³", "therms", "ccf"}, lowercase(cell));
  }

  bool is_load(const Column& column) const {
    return column.is_measure() && !has_item(labels_, column.index) &&
           may_be_load(unit_text(column));
  }

  /// Labelled rows that give a power and an energy give one reading twice.
  void choose_fields(const Table& table) {
    const Column* value = column_called(*header_, columns_, {"state", "value"});
    if (table.unfold) value = &columns_.back();
    const auto holds = [&](bool power) {
      return [this, power](const Column& column) {
        const auto unit = unit_in(unit_text(column));
        return is_load(column) && unit && is_power(*unit) == power;
      };
    };
    const bool has_energy = std::ranges::any_of(columns_, holds(false));
    const bool has_load =
        std::ranges::any_of(columns_, [&](const Column& column) { return is_load(column); });
    for (const Column& column : columns_) {
      bool is_field = !has_labels() && !table.unfold;
      if (!is_field && value != nullptr) {
        is_field = &column == value;
      } else if (!is_field && !has_item(labels_, column.index)) {
        is_field = has_load ? is_load(column) && !(has_energy && holds(true)(column))
                            : !column.is_text() && !column.is_code;
      }
      if (is_field) fields_.push_back({column});
    }
    loads_ = std::ranges::count_if(fields_, [&](const Field& one) { return is_load(one.column); });
  }

  /// Those that hold units, and those of words that all state one, such as "Active import (kW)".
  void find_unit_columns() {
    for (const Column& column : columns_) {
      if (!column.is_text()) continue;
      const bool is_named =
          column_called(*header_, {&column, 1}, {"unit", "units", "uom", "unit_of_measurement"}) !=
          nullptr;
      if (std::ranges::any_of(column.values, is_any_unit) || (is_named && has_labels()))
        unit_columns_.push_back(column.index);
      if (std::ranges::all_of(column.values, states_unit)) unit_in_words_ = column.index;
    }
  }

  /// The next column of units to its right, or else the last one. Words serve only a lone load.
  std::optional<std::size_t> unit_column_of(const Column& of) const {
    if (of.has_units) return of.index;
    const bool is_only = fields_.size() == 1 || (loads_ == 1 && is_load(of));
    const bool has_unit = unit_in(unit_text(of)).has_value();
    if (!is_only && (has_unit || !is_load(of))) return std::nullopt;
    if (unit_columns_.empty()) return is_only && !has_unit ? unit_in_words_ : std::nullopt;
    const auto next = std::ranges::upper_bound(unit_columns_, of.index);
    return next == unit_columns_.end() ? unit_columns_.back() : *next;
  }

  /// Letter case and the kind of space make no other label.
  static std::string key_of(const std::string& label) {
    std::string key = lowercase(label);
    std::size_t kept = 0;
    for (std::size_t at = 0; at < key.size(); ++at) {
      const bool is_space = key[at] == '\xC2' && key[at + 1] == '\xA0';
      key[kept++] = is_space ? ' ' : key[at];
      at += is_space ? 1 : 0;
    }
    return key.erase(kept);
  }

  std::string label_in(const Rows& row) const {
    std::string label;
    for (const auto column : labels_) {
      if (!label.empty() && !row[column].empty()) label += ' ';
      label += row[column];
    }
    return label;
  }

  void list_labels(const Table& table, const RowTimes& times) {
    const bool needs_all_rows = has_labels() || std::ranges::any_of(fields_, [](const Field& one) {
                                  return one.unit_column.has_value();
                                });
    for (auto rows = table.rows(); (needs_all_rows || places_.empty()) && rows.next();) {
      if (times.lacks_time(rows)) continue;
      const std::string label = label_in(rows);
      const auto [place, is_new] = places_.try_emplace(key_of(label), places_.size());
      if (is_new) add_candidates(label, rows);
      if (candidates_.size() > csv::max_columns)
        rows.fail(concat("there are more than ", csv::max_columns, " devices"));
      for (std::size_t at = place->second * fields_.size(); const Field& field : fields_)
        learn(candidates_[at++], field, rows);
    }
  }

  /// Where there are several loads, a row's words are about none of them.
  std::string words_in(const Rows& row) const {
    std::string words;
    if (fields_.size() != 1 && loads_ != 1) return words;
    for (const Column& column : columns_) {
      if (column.is_text() && words.size() < max_name_bytes)
        words.append(row[column.index].substr(0, max_name_bytes)).append(" ");
    }
    return words;
  }

  void add_candidates(const std::string& label, const Rows& row) {
    const std::string about = words_in(row);
    std::map<std::string, int> seen;
    for (const Field& field : fields_) {
      const Column& column = field.column;
      Candidate candidate{header_->names[column.index], unit_text(column)};
      if (const int count = ++seen[candidate.name]; count > 1)
        candidate.name += concat(" (", count, ')');
      if (has_labels()) {
        candidate.name =
            fields_.size() == 1 || label.empty() ? label : label + ' ' + candidate.name;
        if (!unit_in(candidate.unit_text) && may_be_load(candidate.unit_text))
          candidate.unit_text = label;
      } else {
        const bool is_price =
            context_in(candidate.name) == "price" && std::ranges::any_of(column.values, is_money);
        candidate.is_numeric =
            !column.is_code && (!column.is_text() || unit_in(candidate.unit_text) || is_price);
      }
      if (!title_unit_.empty() && !unit_in(candidate.unit_text) &&
          may_be_load(candidate.unit_text) && (has_labels() || column.is_measure()))
        candidate.unit_text = title_unit_;
      candidate.is_blank = !column.has_number && !column.has_text;
      candidate.about = about;
      candidates_.push_back(std::move(candidate));
    }
  }

  /// The unit beside a series' first number is its unit. A dead meter has only other rows to say
  /// it.
  void learn(Candidate& candidate, const Field& field, const Rows& row) const {
    if (candidate.is_numeric && (!field.unit_column || candidate.has_unit_cell)) return;
    const bool has_number = is_amount(row[field.column.index]);
    if (has_labels() && has_number) candidate.is_numeric = true;
    const std::string_view unit = field.unit_column ? field.unit_in_row(row) : "";
    if (csv::is_missing_mark(unit) || (!has_number && !unit_in(unit))) return;
    candidate.unit_text = unit;
    candidate.has_unit_cell = has_number;
  }

  const Header* header_;
  std::string title_unit_;
  std::vector<Column> columns_;
  std::vector<std::size_t> labels_;
  std::vector<std::size_t> unit_columns_;
  std::optional<std::size_t> unit_in_words_;
  std::vector<Field> fields_;
  std::ptrdiff_t loads_ = 0;                   ///< Among the fields.
  std::map<std::string, std::size_t> places_;  ///< By the key of each label.
  std::vector<Candidate> candidates_;
};

}  // namespace hxai::meter
