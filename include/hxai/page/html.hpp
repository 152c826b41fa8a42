#pragma once
// Markup comes only from string literals. Whatever else goes into a page is escaped.

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <hxai/core/text.hpp>
#include <hxai/core/text_table.hpp>

namespace hxai::page {

class Html {
 public:
  Html() = default;

  /// Each {} takes an argument: Html as it is, and text escaped for an element or an attribute.
  template <std::size_t Size, class... Arguments>
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): only a literal may be markup
  explicit Html(const char (&markup)[Size], const Arguments&... arguments)
      : text_{fmt::format(fmt::runtime(markup), safe(arguments)...)} {}

  Html& operator+=(const Html& more) {
    text_ += more.text_;
    return *this;
  }
  friend Html operator+(Html a, const Html& b) { return a += b; }

  const std::string& text() const { return text_; }

 private:
  template <class Argument>
  static auto safe(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Html>) {
      return argument.text_;
    } else if constexpr (std::is_arithmetic_v<Argument>) {
      return argument;
    } else {
      return escaped(concat(argument));
    }
  }

  static std::string escaped(std::string_view text) {
    std::string safe;
    for (const char c : text) {
      if (has_item(std::string_view{"&<>\"'"}, c)) {
        safe += "&#" + std::to_string(int{c}) + ';';
      } else {
        safe += c;
      }
    }
    return safe;
  }

  std::string text_;
};

inline Html paragraph(const std::string& text) { return Html{"<p>{}</p>\n", text}; }

/// What a reader who stops there should know.
inline Html lead(const std::vector<std::string>& sentences) {
  Html paragraphs;
  for (const auto& sentence : sentences) paragraphs += paragraph(sentence);
  return Html{R"(<div class="lead">{}</div>)", paragraphs};
}

inline Html list_of(const std::vector<std::string>& sentences) {
  Html items;
  for (const auto& sentence : sentences) items += Html{"<li>{}</li>", sentence};
  return Html{"<ul>{}</ul>\n", items};
}

/// What a stream prints, a line an item.
template <class Printable>
Html lines_of(const Printable& printable) {
  std::istringstream text{concat(printable)};
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return list_of(lines);
}

inline Html table_from(const TextTable& table) {
  Html rows;
  for (const auto& row : table.rows()) {
    const char* const tag = &row == &table.rows().front() ? "th" : "td";
    Html cells;
    for (std::size_t column = 0; const auto& cell : row) {
      cells +=
          Html{R"(<{0} class="{1}">{2}</{0}>)", tag, table.alignment().substr(column++, 1), cell};
    }
    rows += Html{"<tr>{}</tr>\n", cells};
  }
  return Html{R"(<div class="scroll" tabindex="0"><table>{}</table></div>)", rows};
}

inline Html section(const std::string& heading, const Html& content) {
  return Html{"<section><h2>{}</h2>\n{}</section>\n", heading, content};
}

inline Html figure(const std::string& caption, const Html& content) {
  return Html{"<figure><figcaption>{}</figcaption>\n{}</figure>\n", caption, content};
}

/// As many to a row as fit.
inline Html side_by_side(const Html& figures) {
  return Html{R"(<div class="panels">{}</div>)", figures};
}

inline Html warning(const std::string& text) { return Html{R"(<p class="warning">{}</p>)", text}; }

}  // namespace hxai::page
