#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include <hxai/explain/saved_document.hpp>

namespace hxai::detail {

/// Reads UBJSON. Training needs it, and nlohmann's reader would add a quarter to the build time of
/// every program that trains.
class UbjsonReader {
 public:
  explicit UbjsonReader(std::string_view bytes) : rest_{bytes}, builder_{bytes.size()} {}

  Saved read() && {
    value(next());
    if (!rest_.empty()) fail();
    return std::move(builder_).take();
  }

 private:
  [[noreturn]] static void fail() { throw InputError{"it is damaged or cut short"}; }

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) fail();
    const auto taken = rest_.substr(0, static_cast<std::size_t>(size));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  char next() { return take(1).front(); }
  bool skip(char marker) { return rest_.starts_with(marker) && next() == marker; }

  std::uint64_t big_endian(std::size_t size) {
    std::uint64_t bits = 0;
    for (const char byte : take(size)) bits = bits << 8 | static_cast<std::uint8_t>(byte);
    return bits;
  }

  std::int64_t integer(char type) {
    if (type == 'U') return static_cast<std::int64_t>(big_endian(1));
    const auto power = std::string_view{"iIlL"}.find(type);
    if (power == std::string_view::npos) fail();
    const int spare = 64 - (8 << power);
    return static_cast<std::int64_t>(big_endian(std::size_t{1} << power) << spare) >> spare;
  }
  std::uint64_t length() { return static_cast<std::uint64_t>(integer(next())); }

  double number(char type) {
    if (type == 'd') return std::bit_cast<float>(static_cast<std::uint32_t>(big_endian(4)));
    if (type == 'D') return std::bit_cast<double>(big_endian(8));
    if (type == 'T' || type == 'F') return type == 'T' ? 1 : 0;
    return type == 'Z' ? std::nan("") : static_cast<double>(integer(type));
  }

  void value(char type) {
    if (type == '{' || type == '[') {
      container(type == '{');
    } else if (type == 'S') {
      builder_.string(take(length()));
    } else {
      builder_.number(number(type));
    }
  }

  /// It may state one type for its values, and their count in place of a closing mark.
  void container(bool has_keys) {
    builder_.start_array(0);
    const char type = skip('$') ? next() : '\0';
    const bool is_counted = skip('#');
    for (auto left = is_counted ? length() : 0;
         is_counted ? left-- > 0 : !skip(has_keys ? '}' : ']');) {
      if (has_keys) builder_.key(take(length()));
      value(type != '\0' ? type : next());
    }
    builder_.end_array();
  }

  std::string_view rest_;
  SavedBuilder builder_;
};

}  // namespace hxai::detail
