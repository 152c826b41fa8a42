#pragma once
// Reads back what `to_json` wrote of a request or a query.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/agreement/query.hpp>
#include <hxai/core/json.hpp>

namespace hxai {
namespace detail {

template <class Number>
Number number_in(std::string_view text) {
  const auto number = parse_number<Number>(text);
  if (!number) throw InputError{quote(text) + " is not a number"};
  return *number;
}

inline double decimal_at(const JsonFields& fields, const std::string& key) {
  return number_in<double>(fields.get<std::string>(key));
}

/// A list of texts that each hold two words.
inline std::vector<std::pair<std::string, std::string>> pairs_at(const JsonFields& fields,
                                                                 const std::string& key) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const auto& text : fields.list<std::string>(key)) {
    const auto space = text.find(' ');
    pairs.emplace_back(text.substr(0, space), text.substr(space + 1));
  }
  return pairs;
}

inline Model query_model_from(const Json& json) {
  const JsonFields fields{json};
  const auto kind = fields.get<ModelKind>("kind");
  if (kind == ModelKind::load) return Load{};
  if (kind == ModelKind::forecast) {
    return Forecast{fields.get<int>("horizon"), fields.get<int>("lags"),
                    fields.list<std::string>("context")};
  }
  if (!fields.has("base")) return Cost{};
  Tariff tariff{decimal_at(fields, "base")};
  for (const auto& [window, price] : pairs_at(fields, "rates")) {
    tariff.rates.push_back({Window::parse(window), number_in<double>(price)});
  }
  return Cost{tariff};
}

inline Question question_from(const JsonFields& fields) {
  const auto kind = fields.get<QueryKind>("kind");
  const auto epsilon = fields.get<Epsilon>("epsilon");
  if (kind == QueryKind::importance) return Importance{epsilon};
  if (kind == QueryKind::drivers) {
    return Drivers{epsilon, Window::parse(fields.get<std::string>("window")),
                   decimal_at(fields, "cap")};
  }
  const std::chrono::minutes step{fields.get<int>("step_minutes")};
  if (kind == QueryKind::profile) return Profile{epsilon, step};
  const auto named = fields.list<std::string>("categories");
  if (named.size() != 1) throw InputError{"an appliance query names one category"};
  return Appliance{epsilon, named.front(), step, decimal_at(fields, "cap")};
}

inline Bid bid_from(const Json& json) {
  const JsonFields fields{json};
  return {fields.get<std::size_t>("households"), decimal_at(fields, "accuracy"),
          decimal_at(fields, "tolerable"), decimal_at(fields, "incentive")};
}

}  // namespace detail

/// Throws InputError unless it is well formed, and exactly what `to_json` writes for it. So nothing
/// that was signed goes unread.
inline Request request_from(const Json& json) {
  const JsonFields fields{json};
  Request request{.entity = fields.get<PublicKey>("entity"),
                  .agreement = fields.get<Digest>("agreement"),
                  .question = detail::question_from(fields),
                  .scope = {.zone = fields.get<std::string>("zone"),
                            .period = fields.find<Period>("period"),
                            .time_zone = fields.get<std::string>("time_zone"),
                            .model = fields.read("model", detail::query_model_from),
                            .trust = fields.get<Trust>("trust"),
                            .round = fields.get<std::uint32_t>("round"),
                            .min_cohort = fields.get<std::size_t>("min_cohort"),
                            .floor = fields.get<Epsilon>("floor"),
                            .sizes_for = fields.find<Epsilon>("sizes_for"),
                            .sized_with = fields.find<Epsilon>("sized_with")},
                  .aggregators = fields.list<PublicKey>("aggregators")};
  Scope& scope = request.scope;
  if (!is_by_time(request.question)) scope.categories = fields.list<std::string>("categories");
  if (fields.has("bid")) scope.bid = fields.read("bid", detail::bid_from);
  if (fields.has("deadline"))
    scope.deadline = as_date(parse_day(fields.get<std::string>("deadline")));
  for (const auto& [cap, parts] : detail::pairs_at(fields, "allotments")) {
    scope.allotments.push_back(
        {detail::number_in<double>(cap), detail::number_in<std::uint32_t>(parts)});
  }
  request.check();
  if (Json(request) != json) throw InputError{"the request is not in its canonical form"};
  return request;
}

}  // namespace hxai

/// Reading a query does not judge its signature: see `authentic`.
template <>
struct nlohmann::adl_serializer<hxai::Query> {
  static void to_json(hxai::Json& json, const hxai::Query& query) {
    json = {{"request", query.request()}, {"signature", query.signature()}};
  }
  static hxai::Query from_json(const hxai::Json& json) {
    const hxai::JsonFields fields{json, {"request", "signature"}};
    return {fields.read("request", hxai::request_from), fields.get<hxai::Signature>("signature")};
  }
};
