#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

/// The category of what no sub-meter shows, which is all the load of a home with one meter.
inline constexpr std::string_view unmetered_category = "other";

/// A zone's public list of device categories: distinct names in a fixed order.
class Categories {
 public:
  static constexpr std::size_t max_size = 256;

  explicit Categories(std::vector<std::string> names) : names_{std::move(names)} {
    if (names_.empty() || names_.size() > max_size) {
      throw InputError{concat("there must be 1 to ", max_size, " categories, not ", names_.size())};
    }
    for (const auto& name : names_) {
      check_name("category", name);
      if (std::ranges::count(names_, name) > 1) {
        throw InputError{"category " + quote(name) + " is listed twice"};
      }
    }
  }
  Categories(std::initializer_list<std::string> names) : Categories(std::vector(names)) {}

  std::size_t size() const { return names_.size(); }
  const std::vector<std::string>& names() const { return names_; }
  const std::string& operator[](std::size_t index) const { return names_.at(index); }

  bool contains(std::string_view name) const { return hxai::has_item(names_, name); }

  std::size_t index_of(std::string_view name) const {
    if (!contains(name)) {
      throw InputError{concat("unknown category ", quote(name), "; the zone has ", join(names_))};
    }
    return static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
  }

  friend bool operator==(const Categories&, const Categories&) = default;

 private:
  std::vector<std::string> names_;
};

}  // namespace hxai
