#pragma once
// Opt-in: needs Abseil. Link hxai::timezones.

#include <filesystem>
#include <fstream>
#include <istream>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/encoding.hpp>
#include <hxai/core/file.hpp>
#include <hxai/meter/cleaning.hpp>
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
    std::istringstream converted;
    if (settings_.encoding) {
      auto text = to_utf8({std::istreambuf_iterator<char>{in}, {}}, *settings_.encoding,
                          settings_.forgives);
      if (!text)
        throw InputError{R"(its bytes do not fit the "encoding" )" + quote(*settings_.encoding)};
      converted.str(*std::move(text));
    }
    std::istream& utf8 = settings_.encoding ? converted : in;
    Header header;
    if (!faults_.attempt(
            [&] { header = find_header(utf8, {settings_.is_growing, settings_.forgives}); }, name))
      return;
    TableReader table{utf8, std::move(header), name, settings_, faults_};
    table.read(chooser_, tracks_, notes_);
    clock_ = table.zone().value_or(clock_);
  }

  /// Errors name the file.
  void add(const std::filesystem::path& path) {
    const std::string name = printable(path.string());
    at_place(name, [&] {
      std::ifstream in;
      if (faults_.attempt([&] { in = open_input(path); }, name)) add(in, name);
    });
  }

  std::vector<Track>& tracks() { return tracks_; }

  Series finish() && {
    try {
      chooser_
          .check_all_found();  // to count it as zero would be no missing data, but a wrong total
    } catch (const InputError& error) {
      Notes causes = faults_.notes();
      causes.emplace_back(error.what());
      throw InputError{join(causes, "; ")};
    }
    if (tracks_.empty()) {
      faults_.add("no column holds plain numbers in W, kW, Wh or kWh" +
                  (notes_.empty() ? "" : "; " + join(notes_, "; ")));
    }
    Series series =
        clean(tracks_, settings_.resampling, clock_, std::move(notes_), std::move(faults_));
    for (const auto& names : {settings_.columns, settings_.context}) series.add_missing(names);
    return series;
  }

 private:
  Settings settings_;
  ChannelChooser chooser_{settings_};
  Faults faults_{settings_.forgives};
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
