#pragma once

#include <string>

#include <hxai/json/fields.hpp>

#include "support/scratch.hpp"

/// Two homes with three days of readings each, and their zone file. In both, the oven draws 2 kW
/// from 18:00 and the fridge 50 W.
struct SmallZone {
  SmallZone() {
    std::string text = "time,Oven,Fridge,Mains\n";
    for (int hour = 0; hour < 72; ++hour) {
      const int oven = hour % 24 == 18 ? 2000 : 0;
      text += hxai::concat("2024-03-0", 1 + hour / 24, ' ', hour % 24, ":00,", oven, ",50,",
                           oven + 150, '\n');
    }
    for (const std::string id : {"a", "b"}) {
      folder.write(id + ".csv", text);
      document["households"].push_back({{"id", id},
                                        {"file", id + ".csv"},
                                        {"unit", "W"},
                                        {"columns", {{"Oven", "cooking"}, {"Fridge", "cold"}}}});
    }
  }

  /// Writes `document`, and returns the file's path.
  std::string save() const { return folder.write("zone.json", document.dump(2)).string(); }

  Scratch folder;
  hxai::Json document = {{"zone", "street"},
                         {"timezone", "Europe/Oslo"},
                         {"categories", {"cooking", "cold", "other"}},
                         {"period", {{"from", "2024-03-01"}, {"to", "2024-03-03"}}},
                         {"budget", 6.73}};
};
