#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <iomanip>
#include <locale>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#ifdef __APPLE__
#include <xlocale.h>
#endif

#include <hxai/core/error.hpp>
#include <hxai/core/inline.hpp>

namespace hxai {

namespace detail {

/// Made before main: a child that is forked while a local static is being made would wait for ever.
inline const auto c_locale = ::newlocale(LC_ALL_MASK, "C", nullptr);

/// Out of line, since a stream's set-up inlined into every message adds seconds to a build.
class TextStream : public std::ostringstream {
 public:
  [[gnu::noinline]] TextStream() { imbue(std::locale::classic()); }
  [[gnu::noinline]] ~TextStream() override = default;
  [[gnu::noinline]] std::string text() const { return str(); }
};

}  // namespace detail

/// Streams the parts into one string, whatever the program's locale.
template <class... Parts>
[[gnu::cold]] std::string concat(const Parts&... parts) {
  detail::TextStream out;
  (static_cast<std::ostream&>(out) << ... << parts);
  return out.text();
}

/// Never "-0.00".
inline std::string format_fixed(double value, int decimals) {
  std::string text = concat(std::fixed, std::setprecision(decimals), value);
  if (text.starts_with('-') && text.find_first_not_of("-0.") == std::string::npos) text.erase(0, 1);
  return text;
}

inline std::string percent(double part, int decimals = 0) {
  return format_fixed(100 * part, decimals) + '%';
}

/// The shortest decimal that reads back as the same double.
inline std::string shortest(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

/// "1 household", "18 households".
inline std::string counted(std::size_t count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

template <class Range>
std::string join(const Range& items, std::string_view separator = ", ") {
  std::string joined;
  bool first = true;
  for (const auto& item : items) {
    joined += concat(first ? "" : separator, item);
    first = false;
  }
  return joined;
}

/// "a", "a and b", "a, b and c".
inline std::string in_words(std::vector<std::string> items, std::string_view conjunction = "and") {
  if (items.size() < 2) return join(items);
  const std::string last = std::move(items.back());
  items.pop_back();
  return concat(join(items), ' ', conjunction, ' ', last);
}

template <class Range, class Value>
bool has_item(const Range& items, const Value& value) {
  return std::ranges::find(items, value) != std::ranges::end(items);
}

/// Of ASCII letters only.
inline std::string lowercase(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

/// Nothing unless all of `text` is one number.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const char* const last = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), last, value);
  return error == std::errc{} && stop == last ? std::optional{value} : std::nullopt;
}

/// In the grammar of `std::from_chars`, which libc++ 19 lacks for a double.
template <>
inline std::optional<double> parse_number(std::string_view text) {
  const std::string terminated{text};
  if (text.empty() || text.starts_with('+') ||
      text.find_first_of("xX \t\n\v\f\r") != std::string_view::npos)
    return std::nullopt;
  char* stop = nullptr;
  errno = 0;
  const double value = ::strtod_l(terminated.c_str(), &stop, detail::c_locale);
  const bool is_out_of_range = errno == ERANGE && (value == 0 || std::isinf(value));
  if (is_out_of_range || stop != std::to_address(terminated.end())) return std::nullopt;
  return value;
}

/// The text with "?" for each control character, which a terminal would obey rather than show.
inline std::string printable(std::string_view text) {
  std::string shown;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte >= 0x80 && byte < 0xA0 && shown.ends_with('\xC2')) {  // U+0080 to U+009F
      shown.back() = '?';
    } else {
      shown += byte < 0x20 || byte == 0x7F ? '?' : character;
    }
  }
  return shown;
}

/// A user's text as it appears in a message: quoted, printable and of bounded length.
[[gnu::noinline]] inline std::string quote(std::string_view text) {
  constexpr std::size_t longest = 300;
  return '"' + printable(text.substr(0, longest)) + (text.size() > longest ? "...\"" : "\"");
}

/// Throws InputError unless all of `text` is one number.
template <class Number>
Number number_in(std::string_view text) {
  const auto number = parse_number<Number>(text);
  if (!number) throw InputError{quote(text) + " is not a number"};
  return *number;
}

/// Throws InputError, which says `what` was looked for, if it is not there.
inline std::size_t position_of(std::string_view what, const std::vector<std::string>& names,
                               std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw InputError{concat("there is no ", what, ' ', quote(name), " among ", join(names))};
  return static_cast<std::size_t>(found - names.begin());
}

inline constexpr std::size_t max_name_bytes = 200;

/// Names are shown in tables and stored in signed documents, so they are short and printable.
HXAI_INLINE void check_name(std::string_view what, std::string_view name) {
  if (name.empty() || name.size() > max_name_bytes || printable(name) != name) {
    throw InputError{concat(what, ' ', quote(name), " must be 1 to ", max_name_bytes,
                            " bytes with no control characters")};
  }
}

/// An enum whose `names_of(E)` lists its enumerators' names in order.
template <class E>
concept NamedEnum = std::is_enum_v<E> && requires(E value) { names_of(value); };

template <NamedEnum E>
std::string to_string(E value) {
  return std::string{names_of(value).at(static_cast<std::size_t>(value))};
}

template <NamedEnum E>
std::ostream& operator<<(std::ostream& out, E value) {
  return out << to_string(value);
}

template <NamedEnum E>
E parse_enum(std::string_view what, std::string_view text) {
  const auto names = names_of(E{});
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) {
    throw InputError{concat("unknown ", what, ' ', quote(text), "; choose from ", join(names))};
  }
  return static_cast<E>(found - names.begin());
}

}  // namespace hxai
