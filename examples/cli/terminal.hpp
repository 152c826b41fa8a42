#pragma once

#include <array>
#include <cstddef>
#include <cstdio>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include <hxai/core/parallel.hpp>
#include <hxai/json/estimate.hpp>
#include <hxai/json/fields.hpp>
#include <hxai/zone/prospect.hpp>

namespace cli {

/// Workers that show a progress bar on standard error, if that is a terminal.
inline hxai::Workers workers(unsigned threads, std::string activity) {
  if (::isatty(STDERR_FILENO) == 0) return {threads};
  return {threads, [activity = std::move(activity)](std::size_t done, std::size_t total) {
            constexpr std::size_t cells = 25;
            if (done == total) {
              fmt::print(stderr, "\r\033[K");
            } else if (done % (total / 200 + 1) == 0) {
              fmt::print(stderr, "{} [{:{}}] {}/{}\r", activity,
                         std::string(cells * done / total, '#'), cells, done, total);
            }
          }};
}

inline void print_notes(const std::vector<std::string>& notes) {
  for (const auto& note : notes) std::cerr << "note: " << note << '\n';
}

inline bool is_interactive() { return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0; }

/// Asks before households pay for an answer that would say little. Anything but yes is no.
inline bool is_confirmed(const hxai::Prospect& prospect, hxai::Epsilon cost) {
  if (!prospect.is_vague()) return true;
  std::cerr << "Each household would pay epsilon " << cost << ".\n"
            << prospect << "That is over a quarter of the cap on each side. Pay anyway? [y/N] ";
  std::string reply;
  std::getline(std::cin, reply);
  if (hxai::has_item(std::array{"y", "yes"}, hxai::lowercase(reply))) return true;
  std::cerr << "hxai: nothing was asked, and nothing was charged.\n";
  return false;
}

template <class Result>
void print_result(const Result& result, bool as_json) {
  if (as_json) {
    std::cout << hxai::pretty(result, {"claims", "summary"}) << '\n';
  } else {
    std::cout << result;
  }
}

}  // namespace cli
