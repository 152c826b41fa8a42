#pragma once
// Opt-in: needs Abseil. Link hxai::timezones.

#include <filesystem>
#include <istream>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/file.hpp>
#include <hxai/meter/cleaning.hpp>
#include <hxai/meter/encoding.hpp>
#include <hxai/meter/table_reader.hpp>

namespace hxai::meter {

/// One home's files, parsed but not yet cleaned.
class Import {
 public:
  explicit Import(Settings settings) : settings_{std::move(settings)} {}
  Import(const Import&) = delete;
  Import& operator=(const Import&) = delete;
  ~Import() = default;

  /// The stream must be seekable.
  void add(std::istream& in, const std::string& name = {}) {
    if (!settings_.encoding && !settings_.is_growing) {
      add_utf8(in, name);
      return;
    }
    std::optional text{std::string{std::istreambuf_iterator<char>{in}, {}}};
    if (settings_.encoding) text = to_utf8(*text, *settings_.encoding);
    if (!text)
      throw InputError{R"(its bytes do not fit the "encoding" )" + quote(*settings_.encoding)};
    if (settings_.is_growing) text->erase(text->find_last_of("\r\n") + 1);
    std::istringstream converted{*std::move(text)};
    add_utf8(converted, name);
  }

  /// Errors name the file.
  void add(const std::filesystem::path& path) {
    const std::string name = printable(path.string());
    at_place(name, [&] {
      auto in = open_input(path);
      add(in, name);
    });
  }

  std::vector<Track>& tracks() { return tracks_; }

  Series finish() && {
    chooser_.check_all_found();
    return clean(tracks_, settings_.resampling, clock_, std::move(notes_));
  }

 private:
  void add_utf8(std::istream& in, const std::string& name) {
    TableReader table{in, name, settings_};
    table.read(chooser_, tracks_, notes_);
    clock_ = table.zone().value_or(clock_);
  }

  Settings settings_;
  ChannelChooser chooser_{settings_};
  std::vector<Track> tracks_;
  TimeZone clock_;
  Notes notes_;
};

inline Series read(std::istream& in, const Settings& settings = {}) {
  Import files{settings};
  files.add(in);
  return std::move(files).finish();
}

/// One home's files, which may continue each other or hold different devices. Errors name them.
inline Series read(const std::vector<std::filesystem::path>& paths, const Settings& settings = {}) {
  Import files{settings};
  std::vector<std::string> names;
  for (const auto& path : paths) {
    files.add(path);
    names.push_back(printable(path.string()));
  }
  return at_place(join(names), [&] { return std::move(files).finish(); });
}

inline Series read(const std::filesystem::path& path, const Settings& settings = {}) {
  return read(std::vector{path}, settings);
}

}  // namespace hxai::meter
