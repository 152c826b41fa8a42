#include <exception>
#include <iostream>
#include <map>
#include <new>
#include <string>

#include <CLI/CLI.hpp>

#include <hxai/core/error.hpp>

#include "commands.hpp"

namespace {

int dispatch(int argc, char** argv) {
  CLI::App app{
      "What makes a zone's peak, with a proven limit on what anyone learns about one household.",
      "hxai"};
  app.set_version_flag("--version", HXAI_VERSION);
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, cli::Run> runs;
  const auto add = [&](const std::string& name, auto declare, const std::string& summary) {
    CLI::App* command = app.add_subcommand(name, summary);
    runs[command] = declare(*command);
  };
  add("zone", cli::zone_command, "Ask a zone one private query");
  add("history", cli::history_command, "Show, pool and compare the answers so far, free");
  add("study", cli::study_command, "Score noisy answers against the noise-free one (not private)");

  add("household", cli::household_command, "Show a household its own noise-free report");
  add("paper", cli::paper_command, "Run the paper's experiments, as published and as enforced");

  add("plan", cli::plan_command, "From two of households, epsilon and accuracy, find the third");
  add("ledger", cli::ledger_command, "Show who asked what, at what cost, and what is left");

  add("enrol", cli::enrol_command, "Say who a renamed household is, or that it is a new one");
  add("simulate", cli::simulate_command, "Write simulated homes as meter files, to try things on");
  add("init", cli::init_command, "Draft a zone file for a folder of meter files");
  add("meter", cli::meter_command, "Show a meter file as it was understood");
  add("explain", cli::explain_command, "Exact SHAP values of a tree model (not private)");

  add("dealer", cli::dealer_command,
      "On a network: announce the boxes enrolled and the agreements signed");
  add("box", cli::box_command, "On a network: a household's service");
  add("aggregator", cli::aggregator_command, "On a network: an aggregator's service");
  add("ask", cli::ask_command, "On a network: ask a zone one private query");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? cli::exit_answered : cli::exit_bad_input;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return cli::exit_bad_input;
  }
  const int code = runs.at(app.get_subcommands().front())();
  if (!std::cout.flush()) throw hxai::StorageError{"cannot write to standard output"};
  return code;
}

int fail(const std::exception& error, int code) {
  std::cerr << "hxai: " << error.what() << '\n';
  return code;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return dispatch(argc, argv);
  } catch (const hxai::InputError& error) {
    return fail(error, cli::exit_bad_input);
  } catch (const hxai::StorageError& error) {
    return fail(error, cli::exit_bad_input);
  } catch (const std::bad_alloc&) {
    std::cerr << "hxai: out of memory; fewer --threads need less\n";
    return cli::exit_fault;
  } catch (const std::exception& error) {
    return fail(error, cli::exit_fault);
  }
}
