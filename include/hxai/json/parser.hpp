#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <hxai/json/fields.hpp>

namespace hxai {

inline constexpr std::size_t max_json_depth = 16;

namespace detail {

/// A first pass over a document, for what the parser itself would let through.
class JsonChecker final : public Json::json_sax_t {
 public:
  std::vector<std::string> top_keys;

  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(std::string& name) override {
    if (!keys_.back().insert(name).second) throw InputError{"key " + quote(name) + " is repeated"};
    if (keys_.size() == 1) top_keys.push_back(name);
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    throw InputError{"not valid JSON in UTF-8: " + reason_of(error)};
  }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(std::int64_t /*value*/) override { return true; }
  bool number_unsigned(std::uint64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(Json::binary_t& /*value*/) override { return true; }

 private:
  bool open() {
    if (keys_.size() == max_json_depth) {
      throw InputError{concat("JSON is nested more than ", max_json_depth, " deep")};
    }
    keys_.emplace_back();
    return true;
  }
  bool close() {
    keys_.pop_back();
    return true;
  }

  std::vector<std::set<std::string>> keys_;
};

}  // namespace detail

/// Allows comments. Refuses deep nesting, and a repeated key, of which one would be lost.
/// `order` gets the outermost keys as they were written, which Json would sort.
inline Json parse_json(const std::string& text, std::vector<std::string>* order = nullptr) {
  detail::JsonChecker checker;
  Json::sax_parse(text, &checker, Json::input_format_t::json, true, /*ignore_comments=*/true);
  if (order != nullptr) *order = std::move(checker.top_keys);
  return Json::parse(text, nullptr, true, /*ignore_comments=*/true);
}

}  // namespace hxai
