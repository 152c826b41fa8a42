#pragma once

// A household's own figures in words, as a table and as JSON.

#include <algorithm>
#include <cmath>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/scale.hpp>
#include <hxai/core/text_table.hpp>
#include <hxai/household/own_figures.hpp>
#include <hxai/json/fields.hpp>

namespace hxai {

/// For the home's loads.
inline Scale power_scale_of(const OwnReport& report) {
  return {"kW", std::max(std::abs(report.peak_kw), std::abs(report.usual_kw)), 0.003};
}

inline std::string currency_of(const OwnReport& report) {
  return report.options.currency.empty() ? "your tariff's currency" : report.options.currency;
}

/// For the values of what is explained.
inline Scale scale_of(const OwnReport& report) {
  if (!report.options.explain_cost) return power_scale_of(report);
  return {report.options.currency.empty() ? "an hour" : report.options.currency + " an hour", 1,
          0.01};
}

/// The categories that can wait, and of which something would leave the peak.
inline std::vector<OwnReport::Row> worth_moving(const OwnReport& report) {
  auto rows = report.rows;
  std::erase_if(rows, [](const auto& row) { return !row.can_wait || row.shiftable_kw < 0.0005; });
  return rows;
}

/// What introduces those, or says why there are none.
inline std::string shifting_sentence(const OwnReport& report) {
  if (!report.has_sub_meters)
    return "One meter cannot tell which of your loads can wait. Laundry, dishes and charging "
           "usually can.";
  if (worth_moving(report).empty())
    return "Nothing that is known to be able to wait runs at " + to_string(report.options.peak) +
           '.';
  return concat("If what can wait moves from ", to_string(report.options.peak), " to ",
                to_string(report.options.off_peak), ':');
}

namespace detail {

inline std::string causes_sentence(const OwnReport& report) {
  std::vector<std::string> items;
  for (const auto& cause : report.causes) {
    if (std::abs(cause.at_peak) <= 0.01 * std::abs(report.peak_kw)) continue;
    const std::string amount = power_scale_of(report)(std::abs(cause.at_peak));
    items.push_back(cause.name == unexplained_player
                        ? concat(amount, cause.at_peak > 0 ? " more" : " less", " is unexplained")
                        : concat(cause.name, cause.at_peak > 0 ? " adds " : " takes off ", amount));
  }
  return items.empty() ? "No cause moves your load by more than 1% then."
                       : "At that time " + in_words(std::move(items)) + '.';
}

inline void describe_categories(const OwnReport& report, std::vector<std::string>& sentences) {
  using Row = OwnReport::Row;
  const Row& driver = report.rows.front();
  const Row& drawer = *std::ranges::max_element(report.rows, {}, &Row::peak_kw);
  const Row& user = *std::ranges::max_element(report.rows, {}, &Row::use);
  const Row& swing = *std::ranges::max_element(report.rows, {}, &Row::importance);
  if (drawer.peak_kw > 0)
    sentences.push_back(concat(
        drawer.category, " draws the most of that: ", power_scale_of(report)(drawer.peak_kw), '.'));
  sentences.push_back(driver.at_peak < 0.0005
                          ? "Nothing runs above its own average then."
                          : concat(driver.category, " drives your peak: it adds ",
                                   scale_of(report)(driver.at_peak), " to your average ",
                                   report.target, '.'));
  sentences.push_back(
      concat(user.category, " uses the most energy: ", percent(user.use), " of it."));
  if (swing.importance > 0) {
    sentences.push_back(concat(swing.category, " makes your ", report.target, " vary the most: ",
                               percent(swing.importance), " of the variation."));
  }
}

inline TextTable categories_table(const OwnReport& report) {
  const Scale power = power_scale_of(report);
  const Scale scale = scale_of(report);
  TextTable table{"lrrrrr",
                  {"", "kWh", "of use", "of variation", power.unit() + " at the peak",
                   scale.unit() + " above average"}};
  for (const auto& row : report.rows) {
    table.add({row.category, format_fixed(row.kwh, 1), percent(row.use), percent(row.importance),
               power.number(row.peak_kw), scale.number(row.at_peak)});
  }
  return table;
}

}  // namespace detail

/// The report in a few sentences.
inline std::vector<std::string> findings(const OwnReport& report) {
  const Scale power = power_scale_of(report);
  std::vector<std::string> sentences{concat("At ", to_string(report.options.peak), " you draw ",
                                            power(report.peak_kw), ", against a usual ",
                                            power(report.usual_kw), '.')};
  if (!report.causes.empty()) sentences.push_back(detail::causes_sentence(report));
  if (report.has_sub_meters || report.causes.empty())
    detail::describe_categories(report, sentences);
  return sentences;
}

/// "2024-01-01 to 2024-01-31: 744 hours of complete readings."
inline std::string coverage_of(const OwnReport& report) {
  const auto& options = report.options;
  return concat(options.period ? to_string(*options.period) + ": " : "",
                format_fixed(report.hours, 0), " hours of complete readings",
                options.reference ? ", set against " + to_string(*options.reference) : "", '.');
}

inline std::ostream& operator<<(std::ostream& out, const OwnReport& report) {
  out << "For your eyes only: these figures have no noise.\n" << coverage_of(report) << "\n\n";
  for (const auto& sentence : findings(report)) out << "  " << sentence << '\n';
  for (const auto& caveat : report.caveats) out << "  " << caveat << '\n';
  if (report.has_sub_meters || report.causes.empty())
    out << '\n' << detail::categories_table(report);
  out << '\n' << shifting_sentence(report) << '\n';

  const Scale power = power_scale_of(report);
  TextTable savings{"lrr",
                    {"", power.unit() + " off the peak",
                     report.options.prices ? "off the bill, in " + currency_of(report) : ""}};
  for (const auto& row : worth_moving(report))
    savings.add({row.category, power.number(row.shiftable_kw),
                 row.saving ? format_fixed(*row.saving, 2) : ""});
  return savings.rows().size() > 1 ? out << savings : out;
}

inline void to_json(Json& json, const OwnReport& report) {
  const auto& options = report.options;
  json = {{"private", false},
          {"findings", findings(report)},
          {"period", or_null(options.period)},
          {"reference", or_null(options.reference ? options.reference : options.period)},
          {"model", report.causes.empty() ? report.target : Causes::name},
          {"hours", report.hours},
          {"peak", to_string(options.peak)},
          {"peak_kw", report.peak_kw},
          {"usual_kw", report.usual_kw},
          {"unit", report.unit},
          {"currency", options.currency.empty() ? Json() : Json(options.currency)},
          {"causes", Json::array()},
          {"caveats", report.caveats}};
  for (const auto& row : report.rows) {
    json["categories"].push_back({{"category", row.category},
                                  {"kwh", row.kwh},
                                  {"use", row.use},
                                  {"importance", row.importance},
                                  {"peak_kw", row.peak_kw},
                                  {"at_peak", row.at_peak},
                                  {"by_hour", json_array(row.by_hour)},
                                  {"can_wait", row.can_wait},
                                  {"shiftable_kw", row.shiftable_kw},
                                  {"saving", or_null(row.saving)}});
  }
  for (const auto& [name, at_peak, by_hour] : report.causes)
    json["causes"].push_back(
        {{"cause", name}, {"at_peak", at_peak}, {"by_hour", json_array(by_hour)}});
}

}  // namespace hxai
