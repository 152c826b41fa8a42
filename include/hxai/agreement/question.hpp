#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include <hxai/core/epsilon.hpp>
#include <hxai/core/window.hpp>

namespace hxai {

/// Each category's share of a household's mean absolute SHAP value.
struct Importance {
  Epsilon epsilon{};
};

/// Each time of day's share of a household's total load.
struct Profile {
  Epsilon epsilon{};
  std::chrono::minutes step = std::chrono::hours{1};
};

/// Each category's mean signed SHAP value inside a daily window.
struct Drivers {
  Epsilon epsilon{};
  Window window = evening_peak();
  double cap = 1;  ///< On the L1 norm of one household's vector, in kW or money an hour.
};

/// One category's mean signed SHAP value by time of day.
struct Appliance {
  Epsilon epsilon{};
  std::string category{};
  std::chrono::minutes step = std::chrono::hours{1};
  double cap = 0.25;  ///< On the mean magnitude of one household's values.
};

/// In the order of QueryKind.
using Question = std::variant<Importance, Profile, Drivers, Appliance>;

enum class QueryKind : std::uint8_t { importance, profile, drivers, appliance };
constexpr std::array<std::string_view, 4> names_of(QueryKind /*tag*/) {
  return {"importance", "profile", "drivers", "appliance"};
}

enum class QueryClass : std::uint8_t { general, specific };
constexpr std::array<std::string_view, 2> names_of(QueryClass /*tag*/) {
  return {"general", "specific"};
}

inline QueryKind kind_of(const Question& question) {
  return static_cast<QueryKind>(question.index());
}

inline QueryClass class_of(const Question& question) {
  return kind_of(question) == QueryKind::appliance ? QueryClass::specific : QueryClass::general;
}

/// Whether its values are times of day rather than categories.
inline bool is_by_time(const Question& question) {
  return kind_of(question) == QueryKind::profile || kind_of(question) == QueryKind::appliance;
}

inline Epsilon epsilon_of(const Question& question) {
  return std::visit([](const auto& asked) { return asked.epsilon; }, question);
}

inline Question with_epsilon(Question question, Epsilon epsilon) {
  std::visit([&](auto& asked) { asked.epsilon = epsilon; }, question);
  return question;
}

inline bool has_cap(const Question& question) {
  return kind_of(question) == QueryKind::drivers || kind_of(question) == QueryKind::appliance;
}

inline Question with_cap(Question question, double cap) {
  if (auto* drivers = std::get_if<Drivers>(&question)) drivers->cap = cap;
  if (auto* appliance = std::get_if<Appliance>(&question)) appliance->cap = cap;
  return question;
}

/// 1 for shares.
inline double cap_of(const Question& question) {
  if (const auto* drivers = std::get_if<Drivers>(&question)) return drivers->cap;
  if (const auto* appliance = std::get_if<Appliance>(&question)) return appliance->cap;
  return 1;
}

/// The shortest part of a day that its answer sets apart.
inline std::chrono::minutes granularity_of(const Question& question) {
  if (const auto* profile = std::get_if<Profile>(&question)) return profile->step;
  if (const auto* appliance = std::get_if<Appliance>(&question)) return appliance->step;
  if (const auto* drivers = std::get_if<Drivers>(&question)) {
    // Values are measured against the day's mean, so a window also tells of the hours outside it.
    return std::min(drivers->window.length(), whole_day - drivers->window.length());
  }
  return whole_day;
}

}  // namespace hxai
