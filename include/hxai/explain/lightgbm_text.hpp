#pragma once
// The layout of what LightGBM saves: a header, and a section for each tree, all of key=value lines.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai::detail {

/// Takes the text up to the next of the `marks`, and the marks before it. Empty at the end.
inline std::string_view take_piece(std::string_view& text, std::string_view marks) {
  text.remove_prefix(std::min(text.find_first_not_of(marks), text.size()));
  const std::string_view piece = text.substr(0, text.find_first_of(marks));
  text.remove_prefix(piece.size());
  return piece;
}

inline std::string_view take_line(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const std::string_view line = take_piece(text, "\r\n");
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

inline bool is_lightgbm(std::string_view text) {
  return take_piece(text, "\xEF\xBB\xBF \t\r\n") == "tree";
}

class LightgbmSection {
 public:
  static constexpr std::size_t max_lines = 100;

  /// Takes the lines up to the one that begins the next tree or ends the last, and that one too.
  explicit LightgbmSection(std::string_view& text) {
    for (auto line = take_line(text); !line.starts_with("Tree="); line = take_line(text)) {
      if (line.empty()) throw InputError{R"(it is cut short: "end of trees" is missing)"};
      if (line == "end of trees") {
        is_last_ = true;
        return;
      }
      const std::string_view key = line.substr(0, line.find('='));
      if (!values_.emplace(key, line.substr(std::min(key.size() + 1, line.size()))).second)
        throw InputError{quote(key) + " is repeated"};
      if (values_.size() > max_lines)
        throw InputError{concat("a section has more than ", max_lines, " lines")};
    }
  }

  bool is_last() const { return is_last_; }
  bool has(std::string_view key) const { return values_.contains(key); }

  std::string_view operator[](std::string_view key) const {
    if (!has(key))
      throw InputError{"it is not a whole LightGBM model: " + quote(key) + " is missing"};
    return values_.at(key);
  }

  /// Throws InputError unless there are that many.
  std::vector<std::string_view> words(std::string_view key, std::size_t count) const {
    std::vector<std::string_view> words;
    std::string_view rest = (*this)[key];
    for (auto word = take_piece(rest, " "); !word.empty(); word = take_piece(rest, " ")) {
      if (words.size() == count)
        throw InputError{concat(key, " has more than ", counted(count, "value"))};
      words.push_back(word);
    }
    if (words.size() < count)
      throw InputError{concat(key, " has ", counted(words.size(), "value"), ", not ", count)};
    return words;
  }

  template <class Number>
  std::vector<Number> numbers(std::string_view key, std::size_t count) const {
    std::vector<Number> numbers;
    for (const auto word : words(key, count)) {
      const auto number = parse_number<Number>(word);
      if (!number) throw InputError{concat(key, " cannot hold ", quote(word))};
      numbers.push_back(*number);
    }
    return numbers;
  }

  std::size_t count(std::string_view key, std::size_t least, std::size_t most) const {
    const auto number = parse_number<std::size_t>((*this)[key]);
    if (!number || *number < least || *number > most)
      throw InputError{concat(key, " is ", quote((*this)[key]), ", not ", least, " to ", most)};
    return *number;
  }

 private:
  std::map<std::string_view, std::string_view> values_;
  bool is_last_ = false;
};

}  // namespace hxai::detail
