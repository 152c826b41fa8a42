#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <hxai/explain/saved_ubjson.hpp>
#include <hxai/explain/tree_model.hpp>
#include <hxai/json/fields.hpp>

namespace hxai::detail {

struct JsonEvents : SavedBuilder {
  using SavedBuilder::SavedBuilder;
  bool null() { return number(std::nan("")); }
  bool boolean(bool value) { return number(value ? 1 : 0); }
  bool number_integer(std::int64_t value) { return number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) { return number(value); }
  bool binary(Json::binary_t& /*value*/) { return null(); }
  bool start_object(std::size_t size) { return start_array(size); }
  bool end_object() { return end_array(); }
  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const Json::exception& error) {
    throw InputError{"it is damaged or cut short: " + reason_of(error)};
  }
};

/// XGBoost writes NaN and Infinity bare, which JSON does not allow.
inline std::string without_bare_words(std::string_view text) {
  std::string json;
  json.reserve(text.size());
  bool in_string = false;
  while (!text.empty()) {
    std::size_t length = in_string && text.front() == '\\' ? 2 : 1;
    if (text.front() == '"') in_string = !in_string;
    if (!in_string && text.starts_with("NaN")) {
      json += "null";
      length = 3;
    } else if (!in_string && text.starts_with("Infinity")) {
      json += "1e308";  // which is infinite as a float
      length = 8;
    } else {
      json += text.substr(0, length);
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return json;
}

[[noreturn]] inline void refuse_dump() {
  throw InputError{"it is from dump_model, which is for people to read; use save_model"};
}

/// From JSON or UBJSON.
inline Saved parse_saved(std::string_view bytes) {
  if (bytes.size() > max_model_bytes)
    throw InputError{concat("it is larger than ", max_model_bytes, " bytes")};
  // UBJSON follows its brace with the type of a length; JSON never does.
  if (bytes.size() > 1 && bytes[0] == '{' && has_item(std::string_view{"iUIlL$#"}, bytes[1]))
    return UbjsonReader{bytes}.read();
  const std::string_view text =
      bytes.substr(std::min(bytes.find_first_not_of("\xEF\xBB\xBF \t\r\n"), bytes.size()));
  if (text.starts_with('[') || text.starts_with("booster[")) refuse_dump();
  if (!text.starts_with('{')) {
    throw InputError{text.empty() ? "it is empty"
                                  : "it is no saved model, but perhaps a pickle; use save_model, "
                                    "and in XGBoost a name that ends in .json or .ubj"};
  }
  const std::string json = without_bare_words(bytes);
  JsonEvents builder{bytes.size()};
  Json::sax_parse(std::string_view{json}.begin(), std::string_view{json}.end(), &builder);
  return std::move(builder).take();
}

}  // namespace hxai::detail
