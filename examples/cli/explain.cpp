#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include <hxai/explain/groups.hpp>
#include <hxai/explain/named_rows.hpp>
#include <hxai/explain/shap_csv.hpp>

#include "commands.hpp"
#include "options.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using namespace hxai;

struct ExplainCommand {
  std::string model_file;
  std::string rows_file;
  std::optional<std::string> background_file;
  std::optional<std::string> groups_file;
  std::optional<std::string> decimal;
  XgboostOptions reading;
  unsigned threads = 0;

  int run() const {
    const auto model = read_xgboost(model_file, reading);
    const auto mark = decimal
                          ? std::optional{parse_enum<meter::DecimalMark>("decimal mark", *decimal)}
                          : std::nullopt;
    const auto rows = read_rows(rows_file, model, mark);
    print_notes(rows.notes);
    const auto [names, players] =
        group_features(rows.names, groups_file ? read_groups(*groups_file) : Groups{});
    const ShapOptions options{.players = players, .threads = threads};
    // A model without names takes them from the rows, so that the background is matched to those.
    XgboostModel named = model;
    named.feature_names = rows.names;
    const auto background =
        background_file ? std::optional{read_rows(*background_file, named, mark)} : std::nullopt;
    if (background) print_notes(background->notes);
    const auto shap =
        background ? PreparedShap::interventional(model.ensemble, background->values, options)
                   : PreparedShap::path_dependent(model.ensemble, options);
    if (const Link link = model.ensemble.link(); link != Link::identity) {
      print_notes({"values are in " + to_string(link) + " units"});
    }
    write_shap_csv(std::cout, shap, rows.values, names);
    return exit_answered;
  }
};

}  // namespace

Run explain_command(CLI::App& command) {
  auto explain = std::make_shared<ExplainCommand>();
  command.add_option("--model", explain->model_file, "An XGBoost model, as JSON or UBJSON")
      ->required()
      ->type_name("FILE");
  command.add_option("--rows", explain->rows_file, "CSV, a column for each feature")
      ->required()
      ->type_name("FILE");
  command
      .add_option("--background", explain->background_file,
                  "CSV; without it, SHAP is path-dependent")
      ->type_name("FILE");
  command.add_option("--groups", explain->groups_file, "JSON: each player's list of features")
      ->type_name("FILE");
  command.add_option("--decimal", explain->decimal,
                     "point or comma, if the files do not show which");
  command.add_flag("--all-trees", explain->reading.all_trees,
                   "Also those after the best iteration");
  add_threads_option(command, explain->threads);
  return [explain] { return explain->run(); };
}

}  // namespace cli
