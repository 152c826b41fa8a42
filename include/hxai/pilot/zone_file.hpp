#pragma once
// Opt-in: needs Abseil. Link hxai::pilot.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/file.hpp>
#include <hxai/core/iana.hpp>
#include <hxai/json/parser.hpp>
#include <hxai/meter/named_settings.hpp>
#include <hxai/pilot/feed_entry.hpp>
#include <hxai/pilot/meter_source.hpp>
#include <hxai/pilot/zone.hpp>

namespace hxai::pilot {

inline constexpr int zone_file_format = 1;
inline constexpr std::uintmax_t max_zone_file_bytes = std::uintmax_t{64} << 20;

/// Who reads a zone file.
enum class Reader : std::uint8_t {
  pilot,
  box,       ///< Its meter files are being appended to, and faults in them are missing data.
  owner,     ///< Of a box, who wants each fault as an error.
  outsider,  ///< An aggregator or an entity, whose copy needs no households.
};

namespace detail {

using ColumnMap = std::map<std::string, std::string>;

inline TimeZone time_zone_from(const Json& name) { return iana_time_zone(name.get<std::string>()); }

inline std::vector<std::string> one_or_more(const JsonFields& fields, const std::string& key) {
  if (!fields.has(key)) return {};
  return fields.read(key, [](const Json& json) {
    return (json.is_array() ? json : Json::array({json})).get<std::vector<std::string>>();
  });
}

inline double delta_from(const JsonFields& fields, double otherwise) {
  if (!fields.has("delta")) return otherwise;
  return fields.read("delta", [](const Json& json) {
    const double delta =
        json.is_string() ? number_in<double>(json.get<std::string>()) : json.get<double>();
    check_declared_delta(delta);
    return delta;
  });
}

inline Tariff tariff_from(const Json& json) {
  const JsonFields fields{json, {"base", "rates"}};
  Tariff tariff{fields.get<double>("base")};
  for (const auto& entry : fields.list<Json>("rates")) {
    const JsonFields rate{entry, {"window", "price"}};
    tariff.rates.push_back(
        {Window::parse(rate.get<std::string>("window")), rate.get<double>("price")});
  }
  return tariff;
}

inline Zone public_facts(const JsonFields& fields) {
  if (const auto format = fields.find<int>("format"); format && format != zone_file_format) {
    throw InputError{concat("it has format ", *format, "; this version reads ", zone_file_format)};
  }
  const bool has_cap = fields.has("cap_kw") && fields.get<Json>("cap_kw") != "auto";
  Zone zone{.name = fields.get<std::string>("zone"),
            .categories = Categories{fields.find<std::vector<std::string>>("categories")
                                         .value_or(std::vector{std::string{unmetered_category}})},
            .period = fields.get<Period>("period"),
            .time_zone = fields.read("timezone", time_zone_from),
            .cap = has_cap ? fields.get<double>("cap_kw") : Drivers{}.cap,
            .members = {},
            .min_cohort = fields.find<std::size_t>("min_cohort").value_or(1),
            .sizes_cap = !has_cap};
  check_name("zone", zone.name);
  if (!fields.has("categories")) zone.default_model = Causes::name;
  zone.currency = fields.find<std::string>("currency").value_or("");
  if (!zone.currency.empty()) check_name("currency", zone.currency);
  at_place(quote("cap_kw"), [&] { Bound::check_cap(zone.cap); });
  if (zone.min_cohort == 0) throw InputError{R"("min_cohort" is at least 1)"};
  if (fields.has("tariff")) zone.cost = Cost{fields.read("tariff", tariff_from)};
  if (fields.has("forecast")) {
    fields.read("forecast", [&](const Json& json) {
      const JsonFields forecast{json, {"horizon", "lags"}};
      zone.forecast.horizon = forecast.find<int>("horizon").value_or(zone.forecast.horizon);
      zone.forecast.lags = forecast.find<int>("lags").value_or(zone.forecast.lags);
      zone.forecast = Forecast::from(zone.forecast.parameters());  // which checks its limits
    });
  }
  return zone;
}

class ZoneFileReader {
 public:
  ZoneFileReader(const JsonFields& fields, std::filesystem::path folder, Reader reader)
      : zone_{public_facts(fields)}, folder_{std::move(folder)}, reader_{reader} {
    if (fields.has("context"))
      fields.read("context", [&](const Json& json) { read_context(json); });
    if (reader == Reader::outsider && !fields.has("households")) return;
    budget_ = fields.get<Epsilon>("budget");
    delta_ = delta_from(fields, 0);
    most_answers_ = fields.find<std::uint32_t>("most_answers").value_or(most_answers_);
    if (fields.has("meters")) {
      fields.read("meters", [&](const Json& json) {
        for (const auto& [name, value] : json.get<ColumnMap>()) meter::set(meters_, name, value);
        is_gap_shared_ = json.contains("longest_gap");
      });
    }
    fields.read("households", [&](const Json& entries) {
      if (!entries.is_array() || entries.empty()) throw InputError{"expected a list of households"};
      for (const auto& entry : entries) {
        const bool has_id = entry.contains("id") && entry.at("id").is_string();
        at_place(
            has_id ? quote(entry.at("id").get<std::string>()) : concat("entry ", zone_.size() + 1),
            [&] { add_member(entry); });
      }
    });
    declare_causes();
  }

  Zone zone() && { return std::move(zone_); }

 private:
  meter::Settings settings_from(const JsonFields& fields, meter::Settings settings) const {
    settings.default_time_zone = zone_.time_zone;
    settings.is_growing = reader_ == Reader::box || reader_ == Reader::owner;
    settings.forgives = reader_ == Reader::box;
    if (fields.has("units")) settings.units = fields.get<decltype(settings.units)>("units");
    if (fields.has("kinds")) settings.kinds = fields.get<decltype(settings.kinds)>("kinds");
    for (const char* name : meter::setting_names) {
      if (!fields.has(name)) continue;
      fields.read(name, [&](const Json& json) { set(settings, name, json.get<std::string>()); });
    }
    return settings;
  }

  std::vector<std::filesystem::path> files_from(const JsonFields& fields) const {
    std::vector<std::filesystem::path> files;
    for (const auto& name : one_or_more(fields, "file")) files.push_back(folder_ / name);
    if (files.empty()) throw InputError{R"(key "file" is missing)"};
    return files;
  }

  /// A forecast has a player for every context that the zone file names.
  void declare_context(const std::string& player) {
    check_name("context", player);
    auto& players = zone_.forecast.context;
    if (!has_item(players, player))
      players.insert(std::ranges::upper_bound(players, player), player);
    if (player == price_player && !zone_.cost) zone_.cost = Cost{};
  }

  /// Only a file that lists the households can show that none has some context.
  void declare_causes() {
    zone_.causes = {.weather = has_item(zone_.forecast.context, weather_player),
                    .price = has_item(zone_.forecast.context, price_player)};
    if (reader_ != Reader::pilot || !context_ || has_own_prices_) return;
    zone_.price_varies = [context = context_, clock = zone_.time_zone](const Period& period) {
      return context->price_varies(clock, period);
    };
  }

  void read_context(const Json& json) {
    const JsonFields fields{json,
                            {"file", "columns", "kind", "stamps", "timezone", "dates", "decimal",
                             "encoding", "longest_gap"}};
    SharedContext context;
    auto settings = settings_from(fields, {});
    for (const auto& [column, player] : fields.get<ColumnMap>("columns")) {
      if (player == price_player && zone_.cost)
        throw InputError{"the zone has more than one price"};
      declare_context(player);
      context.columns_of_player[player].push_back(column);
      settings.context.push_back(column);
    }
    settings.columns = settings.context;
    context.files = files_from(fields);
    context.settings = settings;
    if (reader_ == Reader::pilot) context.hourly = meter::read(context.files, settings);
    context_ = std::make_shared<const SharedContext>(std::move(context));
  }

  HouseholdPolicy policy_from(const JsonFields& fields) const {
    HouseholdPolicy policy{.budget = fields.find<Epsilon>("budget").value_or(budget_),
                           .zone = zone_.name,
                           .service = fields.find<Period>("period").value_or(zone_.period),
                           .time_zone = zone_.time_zone};
    policy.most_epsilon = fields.find<Epsilon>("most_epsilon").value_or(policy.most_epsilon);
    policy.finest.time_of_day = parse_minutes(fields.find<std::string>("finest").value_or("1min"));
    policy.trusts = fields.find<std::vector<Trust>>("trusts").value_or(policy.trusts);
    policy.opted_out = fields.find<bool>("opted_out").value_or(false);
    policy.strict_epsilon = fields.find<Epsilon>("strict_epsilon").value_or(policy.strict_epsilon);
    policy.price = fields.find<double>("price").value_or(0);
    policy.delta = delta_from(fields, delta_);
    policy.most_answers = fields.find<std::uint32_t>("most_answers").value_or(most_answers_);
    policy.check();
    return policy;
  }

  void add_member(const Json& entry) {
    const JsonFields fields{
        entry,
        {"id",           "file",         "columns", "total",     "generation",     "export",
         "context",      "unit",         "kind",    "units",     "kinds",          "encoding",
         "longest_gap",  "timezone",     "dates",   "decimal",   "period",         "budget",
         "most_epsilon", "finest",       "trusts",  "opted_out", "strict_epsilon", "price",
         "delta",        "most_answers", "stamps",  "mqtt"}};
    const auto id = fields.get<std::string>("id");
    check_name("id", id);
    if (!ids_.insert(id).second) throw InputError{"another household has this id"};
    const Wiring wiring{fields.find<ColumnMap>("columns").value_or(ColumnMap{}),
                        one_or_more(fields, "total"), one_or_more(fields, "generation"),
                        one_or_more(fields, "export"),
                        fields.find<ColumnMap>("context").value_or(ColumnMap{})};
    wiring.check(zone_.categories);
    auto settings = settings_from(fields, meters_);
    settings.columns = wiring.columns();
    for (const auto& [column, player] : wiring.context_of_column) {
      declare_context(player);
      has_own_prices_ = has_own_prices_ || player == price_player;
      settings.context.push_back(column);
    }

    std::shared_ptr<const net::HomeFeed> feed;
    if (fields.has("mqtt")) {
      feed = std::make_shared<const net::HomeFeed>(fields.read(
          "mqtt", [&](const Json& json) { return feed_from(json, folder_, settings); }));
      for (const auto& channel : feed->store.channels) claim(feed->store.folder, channel.name);
      leave_to(*feed, settings, fields.has("file"));
      const bool records = reader_ == Reader::box || reader_ == Reader::owner;
      if (records && !fields.has("longest_gap") && !is_gap_shared_) check_silence_is_clear(*feed);
    }
    const auto files =
        feed && !fields.has("file") ? std::vector<std::filesystem::path>{} : files_from(fields);
    for (const auto& file : files) {
      for (const auto& column : wiring.columns()) {
        if (!feed || !feed->has(column)) claim(file, column);
      }
    }
    const HouseholdPolicy policy = policy_from(fields);
    const auto source = std::make_shared<const MeterSource>(
        MeterSource{files, settings, feed, wiring, zone_.categories, *policy.service,
                    zone_.time_zone, context_});
    zone_.members.push_back(
        {id, policy, [source](const auto& days, auto& notes) { return (*source)(days, notes); },
         [source] { return source->marks(); }, feed});
  }

  /// Listed twice, one home would have two budgets.
  void claim(const std::filesystem::path& file, const std::string& column) {
    std::error_code unresolved;
    const auto real_file = std::filesystem::weakly_canonical(file, unresolved);
    if (!claimed_.emplace(real_file, lowercase(csv::trimmed(column))).second)
      throw InputError{"column " + quote(column) + " of its file is already in use"};
  }

  Zone zone_;
  Epsilon budget_;
  double delta_ = 0;
  std::uint32_t most_answers_ = max_series_answers;
  std::filesystem::path folder_;
  Reader reader_;
  meter::Settings meters_;  ///< Of every household that does not give its own.
  std::shared_ptr<const SharedContext> context_;
  bool is_gap_shared_ = false;
  bool has_own_prices_ = false;
  std::set<std::string> ids_;
  std::set<std::pair<std::filesystem::path, std::string>> claimed_;
};

}  // namespace detail

/// Reads a zone file, but none of its households' meter files. Errors name the file and the key.
inline Zone read_zone_file(const std::filesystem::path& path, Reader reader = Reader::pilot) {
  return at_place(printable(path.string()), [&] {
    const Json document = parse_json(read_file(path, max_zone_file_bytes));
    const JsonFields fields{document,
                            {"format", "zone", "timezone", "categories", "period", "budget",
                             "delta", "most_answers", "cap_kw", "min_cohort", "tariff", "currency",
                             "context", "forecast", "meters", "households"}};
    return detail::ZoneFileReader{fields, path.parent_path(), reader}.zone();
  });
}

}  // namespace hxai::pilot
