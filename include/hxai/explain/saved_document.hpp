#pragma once
// XGBoost's JSON and UBJSON, read within limits.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/core/json.hpp>

namespace hxai {

inline constexpr std::size_t max_model_bytes = std::size_t{512} << 20;
inline constexpr std::size_t max_model_nesting = 16;
/// Objects, arrays and strings. A tree has about twenty.
inline constexpr std::size_t max_model_parts = 2'000'000;

namespace detail {

/// An object, array or scalar. An array keeps its numbers unboxed, as a model is nearly all
/// numbers.
struct Saved {
  std::string key;
  std::string text;
  std::vector<double> numbers;
  std::vector<Saved> parts;

  const Saved* find(std::string_view name) const {
    const auto found = std::ranges::find(parts, name, &Saved::key);
    return found == parts.end() ? nullptr : &*found;
  }

  const Saved& operator[](std::string_view name) const {
    if (const Saved* part = find(name)) return *part;
    throw InputError{"it is not a whole XGBoost model: " + quote(name) + " is missing"};
  }
};

class SavedBuilder final : public Json::json_sax_t {
 public:
  /// Every value takes a byte, except in UBJSON's arrays of nothing, which could be endless.
  explicit SavedBuilder(std::size_t bytes) : values_left_{bytes} {}

  Saved take() && { return root_.parts.empty() ? Saved{} : std::move(root_.parts.front()); }

  bool null() override { return number(std::numeric_limits<double>::quiet_NaN()); }
  bool boolean(bool value) override { return number(value ? 1 : 0); }
  bool number_integer(std::int64_t value) override { return number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) override { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) override { return number(value); }
  bool binary(Json::binary_t& /*value*/) override { return null(); }
  bool string(std::string& value) override {
    add_part().text = std::move(value);
    return true;
  }
  bool key(std::string& name) override {
    key_ = std::move(name);
    return true;
  }
  bool start_object(std::size_t size) override { return start_array(size); }
  bool end_object() override { return end_array(); }
  bool start_array(std::size_t /*size*/) override {
    if (open_.size() > max_model_nesting)
      throw InputError{concat("it is nested more than ", max_model_nesting, " deep")};
    open_.push_back(&add_part());
    return true;
  }
  bool end_array() override {
    open_.pop_back();
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    throw InputError{"it is damaged or cut short: " + reason_of(error)};
  }

 private:
  Saved& add_part() {
    if (++parts_ > max_model_parts)
      throw InputError{concat("it has more than ", max_model_parts, " parts")};
    Saved& part = open_.back()->parts.emplace_back();
    part.key = std::exchange(key_, {});
    return part;
  }

  bool number(double value) {
    if (values_left_-- == 0) throw InputError{"it claims more values than it has bytes"};
    (key_.empty() ? *open_.back() : add_part()).numbers.push_back(value);
    return true;
  }

  Saved root_;
  std::vector<Saved*> open_{&root_};
  std::string key_;
  std::size_t parts_ = 0;
  std::size_t values_left_;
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

inline Saved parse_saved_ubjson(std::string_view bytes) {
  SavedBuilder builder{bytes.size()};
  Json::sax_parse(bytes.begin(), bytes.end(), &builder, Json::input_format_t::ubjson);
  return std::move(builder).take();
}

inline Saved parse_saved(std::string_view bytes) {
  if (bytes.size() > max_model_bytes)
    throw InputError{concat("it is larger than ", max_model_bytes, " bytes")};
  // UBJSON follows its brace with the type of a length; JSON never does.
  if (bytes.size() > 1 && bytes[0] == '{' && contains(std::string_view{"iUIlL$#"}, bytes[1]))
    return parse_saved_ubjson(bytes);
  const auto first = bytes.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  if (first == std::string_view::npos || bytes[first] != '{') {
    throw InputError{
        "it is neither JSON nor UBJSON; save the model under a name that ends in .json or .ubj"};
  }
  const std::string json = without_bare_words(bytes);
  SavedBuilder builder{bytes.size()};
  Json::sax_parse(std::string_view{json}.begin(), std::string_view{json}.end(), &builder);
  return std::move(builder).take();
}

}  // namespace detail
}  // namespace hxai
