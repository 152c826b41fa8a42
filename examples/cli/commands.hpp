#pragma once

#include <functional>

#include <CLI/CLI.hpp>

namespace cli {

inline constexpr int exit_answered = 0;
inline constexpr int exit_fault = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_denied = 3;

/// Declares a subcommand's options, and returns what runs it and gives the exit code.
using Run = std::function<int()>;
Run zone_command(CLI::App& command);
Run study_command(CLI::App& command);
Run household_command(CLI::App& command);
Run paper_command(CLI::App& command);
Run explain_command(CLI::App& command);
Run meter_command(CLI::App& command);
Run simulate_command(CLI::App& command);
Run init_command(CLI::App& command);
Run plan_command(CLI::App& command);
Run enrol_command(CLI::App& command);
Run ledger_command(CLI::App& command);
Run history_command(CLI::App& command);
Run dealer_command(CLI::App& command);
Run box_command(CLI::App& command);
Run aggregator_command(CLI::App& command);
Run ask_command(CLI::App& command);

}  // namespace cli
