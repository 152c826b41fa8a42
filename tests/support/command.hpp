#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

#include <hxai/core/json.hpp>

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
  std::vector<char*> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(), [](std::string& word) { return word.data(); });
  const int code = wait_for(start_child([&] {
    std::filesystem::current_path(folder.path());
    ::dup2(::creat("out", 0600), STDOUT_FILENO);
    ::dup2(::creat("err", 0600), STDERR_FILENO);
    return ::execvp("env", argv.data());
  }));
  return {code, folder.read("out"), folder.read("err")};
}
