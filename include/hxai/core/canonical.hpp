#pragma once
// The one form of JSON that is hashed and signed: keys sorted, no spaces, UTF-8. It is written
// here, so that no signature depends on a library. <hxai/json/...> reads it.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/core/calendar.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/encoding.hpp>
#include <hxai/core/epsilon.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

/// A JSON value. Fractions are written as text, since libraries disagree on how to print them.
class Canonical {
 public:
  Canonical() = default;
  template <std::convertible_to<std::string_view> Text>
  Canonical(const Text& text) : Canonical{quoted(text), text} {}
  template <std::integral Whole>
  Canonical(Whole whole) : Canonical{concat(std::boolalpha, whole), concat(whole)} {}
  template <NamedEnum E>
  Canonical(E value) : Canonical{to_string(value)} {}
  template <std::size_t Size, class Tag>
  Canonical(const FixedBytes<Size, Tag>& bytes) : Canonical{bytes.hex()} {}
  Canonical(double fraction) : Canonical{shortest(fraction)} {}
  Canonical(Epsilon epsilon) : Canonical{to_string(epsilon)} {}
  Canonical(const Period& period)
      : json_{concat(R"({"from":")", format_day(period.from()), R"(","to":")",
                     format_day(period.to()), R"("})")} {}
  template <class T>
  Canonical(const std::optional<T>& value) : Canonical{value ? Canonical(*value) : Canonical{}} {}
  template <class T>
  Canonical(const std::vector<T>& items) : json_{"[]"} {
    for (const auto& item : items) append(item);
  }

  const std::string& json() const { return json_; }

 private:
  friend class Parameters;

  [[gnu::noinline]] Canonical(std::string json, std::string_view word) : json_{std::move(json)} {
    words_.emplace_back(word);
  }

  [[gnu::noinline]] void append(const Canonical& item) {
    json_.insert(json_.size() - 1, concat(json_.size() > 2 ? "," : "", item.json_));
    for (const auto& word : item.words_) words_.push_back(word);
  }

  [[gnu::noinline]] static std::string quoted(std::string_view text) {
    if (!is_utf8(text)) throw InputError{"text must be UTF-8"};
    std::string json{'"'};
    for (const char c : text) {
      const auto byte = static_cast<std::uint8_t>(c);
      if (const auto at = std::string_view{"\"\\\b\f\n\r\t"}.find(c);
          at != std::string_view::npos) {
        json += {'\\', std::string_view{R"("\bfnrt)"}[at]};
      } else {
        json += byte < 0x20 ? "\\u00" + to_hex({&byte, 1}) : std::string{c};
      }
    }
    return json + '"';
  }

  std::string json_ = "null";
  std::vector<std::string> words_;  ///< Its text, or that of each item.
};

/// Named values, which are a JSON object. A getter throws InputError if its value is not there.
class Parameters {
 public:
  using Values = std::map<std::string, Canonical, std::less<>>;

  Parameters() = default;
  Parameters(std::initializer_list<std::pair<std::string_view, Canonical>> values) {
    for (const auto& [key, value] : values) set(key, value);
  }

  [[gnu::noinline]] void set(std::string_view key, const Canonical& value) {
    values_[std::string{key}] = value;
  }

  bool has(std::string_view key) const { return values_.contains(key); }
  const Values& all() const { return values_; }

  /// Empty if it is absent.
  [[gnu::noinline]] std::vector<std::string> list(std::string_view key) const {
    return has(key) ? values_.find(key)->second.words_ : std::vector<std::string>{};
  }

  [[gnu::noinline]] std::string text(std::string_view key) const {
    const auto words = list(key);
    if (words.size() != 1) throw InputError{quote(key) + " needs one value"};
    return words.front();
  }

  template <class Number>
  Number number(std::string_view key) const {
    return number_in<Number>(text(key));
  }

  [[gnu::noinline]] operator Canonical() const {
    Canonical object;
    object.json_ = "{}";
    for (const auto& [key, value] : values_)
      object.append({concat(Canonical::quoted(key), ':', value.json_), key});
    return object;
  }

  std::string json() const { return Canonical{*this}.json(); }

 private:
  Values values_;
};

}  // namespace hxai
