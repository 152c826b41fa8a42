#pragma once
// What XGBoost saves, as a tree that is built within limits.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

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

/// Its steps have the names and results that nlohmann's parser expects.
class SavedBuilder {
 public:
  /// Every value takes a byte, except in UBJSON's arrays of nothing, which could be endless.
  explicit SavedBuilder(std::size_t bytes) : values_left_{bytes} {}

  Saved take() && { return root_.parts.empty() ? Saved{} : std::move(root_.parts.front()); }

  bool number(double value) {
    if (values_left_-- == 0) throw InputError{"it claims more values than it has bytes"};
    (key_.empty() ? *open_.back() : add_part()).numbers.push_back(value);
    return true;
  }
  bool string(std::string_view value) {
    add_part().text = value;
    return true;
  }
  bool key(std::string_view name) {
    key_ = name;
    return true;
  }
  bool start_array(std::size_t /*size*/) {
    if (open_.size() > max_model_nesting)
      throw InputError{concat("it is nested more than ", max_model_nesting, " deep")};
    open_.push_back(&add_part());
    return true;
  }
  bool end_array() {
    open_.pop_back();
    return true;
  }

 private:
  Saved& add_part() {
    if (++parts_ > max_model_parts)
      throw InputError{concat("it has more than ", max_model_parts, " parts")};
    Saved& part = open_.back()->parts.emplace_back();
    part.key = std::exchange(key_, {});
    return part;
  }

  Saved root_;
  std::vector<Saved*> open_{&root_};
  std::string key_;
  std::size_t parts_ = 0;
  std::size_t values_left_;
};

}  // namespace detail
}  // namespace hxai
