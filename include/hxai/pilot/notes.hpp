#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <hxai/core/text.hpp>
#include <hxai/meter/settings.hpp>

namespace hxai::pilot {

enum class NoteDetail : std::uint8_t {
  by_kind,  ///< Three or more of a kind become one line.
  all,
};

/// Households' notes, of which a large zone has more than anyone would read.
class NotePile {
 public:
  void add(const std::string& household, const std::string& note) {
    const auto [entry, is_new] = place_of_kind_.emplace(kind_of(note), kinds_.size());
    if (is_new) kinds_.emplace_back();
    kinds_[entry->second].lines.push_back(household + ": " + note);
    kinds_[entry->second].households.insert(household);
  }

  meter::Notes lines(NoteDetail detail) const {
    meter::Notes notes;
    for (const auto& [lines, households] : kinds_) {
      if (detail == NoteDetail::all || lines.size() < 3) {
        notes.insert(notes.end(), lines.begin(), lines.end());
      } else {
        notes.push_back(
            concat(counted(households.size(), "household"), " with notes such as ", lines.front()));
      }
    }
    return notes;
  }

 private:
  struct Kind {
    meter::Notes lines;
    std::set<std::string> households;
  };

  /// Its words without names, figures and plurals.
  static std::string kind_of(std::string_view note) {
    std::string letters;
    for (bool is_quoted = false; const char character : note) {
      if (character == '"') is_quoted = !is_quoted;
      if (!is_quoted && character >= 'a' && character <= 'z' && character != 's')
        letters += character;
    }
    return letters;
  }

  std::map<std::string, std::size_t> place_of_kind_;
  std::vector<Kind> kinds_;
};

}  // namespace hxai::pilot
