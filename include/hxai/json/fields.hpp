#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <hxai/core/calendar.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/epsilon.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

using Json = nlohmann::json;

namespace detail {

/// nlohmann's message without its "[json.exception...]" code.
inline std::string reason_of(const Json::exception& error) {
  const std::string_view message = error.what();
  return printable(message.substr(message.find("] ") + 2, 400));
}

}  // namespace detail

/// The one form that is hashed and signed: keys sorted, no spaces, UTF-8.
inline std::string canonical(const Json& document) {
  try {
    return document.dump();
  } catch (const Json::exception& error) {
    throw InputError{"text must be UTF-8: " + detail::reason_of(error)};
  }
}

/// For people to read: indented, and with some keys of an object put first.
inline std::string pretty(Json document, const std::vector<std::string>& first = {}) {
  const auto indented = [](const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace);
  };
  std::string lead;
  for (const auto& key : first) {
    if (!document.contains(key) || document.size() == 1) continue;
    const std::string alone = indented({{key, document[key]}});
    lead += alone.substr(1, alone.size() - 3) + ',';
    document.erase(key);
  }
  return indented(document).insert(1, lead);
}

/// Reads a JSON object strictly. Errors name the key, and null counts as absent.
class JsonFields {
 public:
  /// Allows any key.
  explicit JsonFields(const Json& object) : object_{&object} {
    if (!object.is_object()) throw InputError{concat("expected {...}, not ", object.type_name())};
  }

  JsonFields(const Json& object, std::initializer_list<std::string_view> known)
      : JsonFields{object} {
    for (auto field = object.begin(); field != object.end(); ++field) {
      if (std::ranges::find(known, field.key()) == known.end()) {
        throw InputError{concat("unknown key ", quote(field.key()), "; use ", join(known))};
      }
    }
  }

  bool has(const std::string& key) const {
    return object_->contains(key) && !object_->at(key).is_null();
  }

  /// `convert(value)`, with the key named in any error.
  template <class Convert>
  auto read(const std::string& key, const Convert& convert) const {
    if (!has(key)) throw InputError{"key " + quote(key) + " is missing"};
    try {
      return at_place(quote(key), [&] { return convert(object_->at(key)); });
    } catch (const Json::exception& error) {
      throw InputError{quote(key) + ": " + detail::reason_of(error)};
    }
  }

  template <class T>
  T get(const std::string& key) const {
    return read(key, [](const Json& value) {
      if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        if (!value.is_number_integer() || !std::in_range<T>(value.get<std::int64_t>())) {
          throw InputError{"expected a whole number in range, not " + quote(value.dump())};
        }
      }
      return value.get<T>();
    });
  }

  template <class T>
  std::optional<T> find(const std::string& key) const {
    return has(key) ? std::optional<T>{get<T>(key)} : std::nullopt;
  }

  /// Empty if it is absent.
  template <class T>
  std::vector<T> list(const std::string& key) const {
    return has(key) ? get<std::vector<T>>(key) : std::vector<T>{};
  }

 private:
  const Json* object_;
};

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class Values>
Json json_array(const Values& values) {
  return std::vector<double>(values.begin(), values.end());
}

/// Written as text, since libraries disagree on how to print a number and a signature would break.
inline void to_json(Json& json, Epsilon epsilon) { json = to_string(epsilon); }
inline void from_json(const Json& json, Epsilon& epsilon) {
  epsilon =
      json.is_string() ? Epsilon::parse(json.get<std::string>()) : Epsilon{json.get<double>()};
}

template <std::size_t Size, class Tag>
void to_json(Json& json, const FixedBytes<Size, Tag>& bytes) {
  json = bytes.hex();
}
template <std::size_t Size, class Tag>
void from_json(const Json& json, FixedBytes<Size, Tag>& bytes) {
  bytes = FixedBytes<Size, Tag>::parse(json.get<std::string>());
}

}  // namespace hxai

template <>
struct nlohmann::adl_serializer<hxai::Period> {
  static void to_json(hxai::Json& json, const hxai::Period& period) {
    json = {{"from", hxai::format_day(period.from())}, {"to", hxai::format_day(period.to())}};
  }
  static hxai::Period from_json(const hxai::Json& json) {
    const hxai::JsonFields fields{json, {"from", "to"}};
    return {fields.get<std::string>("from"), fields.get<std::string>("to")};
  }
};

template <hxai::NamedEnum E>
struct nlohmann::adl_serializer<E> {
  static void to_json(hxai::Json& json, E value) { json = hxai::to_string(value); }
  static void from_json(const hxai::Json& json, E& value) {
    value = hxai::parse_enum<E>("value", json.get<std::string>());
  }
};
