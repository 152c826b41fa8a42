#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include <hxai/json/fields.hpp>

#include "support/process.hpp"
#include "support/scratch.hpp"

struct Finished {
  int code;
  std::string out;
  std::string err;

  hxai::Json json() const { return hxai::Json::parse(out); }
};

/// Runs the hxai command in a new working folder, with its default state below `state_home`.
inline Finished run_hxai(std::vector<std::string> arguments,
                         const std::filesystem::path& state_home) {
  const Scratch folder;
  arguments.insert(arguments.begin(),
                   {"env", "XDG_STATE_HOME=" + state_home.string(), HXAI_COMMAND});
  const int code = wait_for(start_program(arguments, folder / "out", folder / "err"));
  return {code, folder.read("out"), folder.read("err")};
}
