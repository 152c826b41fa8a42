#pragma once
// Opt-in: needs Abseil. Link hxai::timezones.
// Which columns tell apart the devices, tariffs or directions that share a column of readings.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hxai/meter/table/survey.hpp>

namespace hxai::meter {

inline const Column* column_called(const Header& header, std::span<const Column> columns,
                                   Words names) {
  for (const auto name : names) {
    const auto found = std::ranges::find_if(columns, [&](const Column& column) {
      const std::string& own = header.names[column.index];
      return !has_digit(own) && words_of(own) == words_of(name);  // "device 2" is a load
    });
    if (found != columns.end()) return &*found;
  }
  return nullptr;
}

namespace detail {

using Hashes = std::vector<std::uint64_t>;

inline std::size_t count_distinct(Hashes hashes) {
  std::ranges::sort(hashes);
  return static_cast<std::size_t>(std::ranges::unique(hashes).begin() - hashes.begin());
}

inline Hashes combined(Hashes hashes, const Hashes& more) {
  for (std::size_t row = 0; row < hashes.size(); ++row) hashes[row] = 31 * hashes[row] + more[row];
  return hashes;
}

/// While many rows share their time and labels, it takes the option that tells most of them apart.
inline void add_labels(const Table& table, const RowTimes& times,
                       const std::vector<std::size_t>& options, std::vector<std::size_t>& labels) {
  const auto hash = [](std::string_view cell) { return std::hash<std::string>{}(lowercase(cell)); };
  Hashes keys;
  std::vector<Hashes> by_option(options.size());
  for (auto rows = table.rows(); keys.size() < 2'000'000 && rows.next();) {
    if (times.lacks_time(rows)) continue;
    std::uint64_t& key = keys.emplace_back();
    for (const auto* columns : {&times.columns(), &std::as_const(labels)}) {
      for (const auto column : *columns) key = 31 * key + hash(rows[column]);
    }
    for (std::size_t at = 0; at < options.size(); ++at)
      by_option[at].push_back(hash(rows[options[at]]));
  }

  // The hour that repeats in autumn needs no label.
  for (std::size_t told = count_distinct(keys); 10 * told <= 9 * keys.size();) {
    std::optional<std::size_t> best;
    std::size_t most = told + (keys.size() - told) / 4;
    for (std::size_t at = 0; at < options.size(); ++at) {
      if (2 * count_distinct(by_option[at]) > keys.size()) continue;  // it numbers the rows
      const std::size_t count = count_distinct(combined(keys, by_option[at]));
      if (count > most) std::tie(best, most) = std::pair{at, count};
    }
    if (!best) return;
    labels.push_back(options[*best]);
    keys = combined(std::move(keys), by_option[*best]);
    told = most;
  }
}

/// Also where no two rows share a time: it says which are exports, or has a name that is wanted.
inline bool is_plainly_label(const Header& header, const Column& column, const Cells& wanted) {
  if (!column.is_text() || column.has_blank) return false;
  const auto exports = std::ranges::count_if(column.values, names_an_export);
  return (exports > 0 && exports < std::ssize(column.values)) ||
         std::ranges::any_of(column.values, [&](const std::string& value) {
           const auto is_it = [&](const std::string& name) { return csv::same_name(name, value); };
           return std::ranges::any_of(wanted, is_it) && std::ranges::none_of(header.names, is_it);
         });
}

}  // namespace detail

/// None if each column is one series. `wanted` are the names that the settings ask for.
inline std::vector<std::size_t> find_labels(const Table& table, const RowTimes& times,
                                            std::span<const Column> columns, const Cells& wanted) {
  const Header& header = table.header;
  const Column* device = column_called(header, columns,
                                       {"entity_id", "entity", "statistic_id", "device", "sensor",
                                        "appliance", "channel", "circuit", "name"});
  const bool has_one_value = column_called(header, columns, {"state", "value"}) != nullptr ||
                             std::ranges::count_if(columns, &Column::is_measure) <= 1;
  std::vector<std::size_t> labels;
  if (device != nullptr && device->is_text() && (has_one_value || device->values.size() > 1))
    labels.push_back(device->index);

  std::vector<std::size_t> options;
  for (const Column& column : columns) {
    if (has_item(labels, column.index) || column.values.empty()) continue;
    const bool says_quality = contains_any(header.names[column.index], {"qual", "kval", "status"});
    if (labels.empty() && !says_quality && detail::is_plainly_label(header, column, wanted)) {
      labels.push_back(column.index);
    } else if (options.size() < 8 && !says_quality &&
               (column.is_text() ? column.values.size() > 1
                                 : column.is_code || (&column == device && !has_one_value))) {
      options.push_back(column.index);
    }
  }
  // Words make better names than codes, so of equals they are taken.
  std::ranges::stable_partition(options, [&](std::size_t index) {
    return !names_a_code(header.names[index]) &&
           std::ranges::find(columns, index, &Column::index)->is_text();
  });
  if (!options.empty()) detail::add_labels(table, times, options, labels);
  return labels;
}

}  // namespace hxai::meter
