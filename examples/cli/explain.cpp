#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include <hxai/explain/groups.hpp>
#include <hxai/explain/model_file.hpp>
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
  std::optional<std::string> output;
  std::optional<std::string> missing;
  bool all_trees = false;
  bool interactions = false;
  unsigned threads = 0;

  ModelOptions reading() const {
    ModelOptions options{.all_trees = all_trees};
    if (output) options.output = parse_number<std::size_t>(*output);
    if (output && !options.output)
      throw InputError{"--output takes a whole number from 0, not " + quote(*output)};
    if (missing)
      options.missing = at_place("--missing", [&] { return number_in<double>(*missing); });
    return options;
  }

  int run() const {
    const auto model = read_model(model_file, reading());
    const auto mark = decimal
                          ? std::optional{parse_enum<meter::DecimalMark>("decimal mark", *decimal)}
                          : std::nullopt;
    const auto rows = read_rows(rows_file, model, mark);
    print_notes(rows.notes);
    Groups groups = groups_file ? read_groups(*groups_file) : Groups{};
    for (auto& group : groups) {
      for (auto& member : group.second)
        member = has_item(rows.names, member) ? member : model.name_for(member);
    }
    const auto [names, players] = group_features(rows.names, groups);
    const ShapOptions options{.players = players, .threads = threads, .interactions = interactions};
    // A model without names takes them from the rows, so that the background is matched to those.
    TreeModel named = model;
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
    if (!missing && model.library == TreeLibrary::xgboost) {
      print_notes(
          {"only empty cells and NaN count as missing. XGBoost's file does not say if it was "
           "trained with another mark, such as -999, or 0 in a sparse matrix: give that as "
           "--missing, or else --missing nan"});
    }
    if (missing && model.library == TreeLibrary::lightgbm) {
      print_notes(
          {"LightGBM has no mark for missing but NaN, so --missing is right only if the "
           "mark was made NaN before training"});
    }
    write_shap_csv(std::cout, shap, rows.values, names);
    return exit_answered;
  }
};

}  // namespace

Run explain_command(CLI::App& command) {
  auto explain = std::make_shared<ExplainCommand>();
  command.add_option("--model", explain->model_file, "From save_model, in XGBoost or LightGBM")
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
  command.add_option("--output", explain->output, "One class, quantile or target, from 0")
      ->type_name("K");
  command
      .add_option("--missing", explain->missing,
                  "What XGBoost took as missing in training: -999, say, or 0 for sparse data")
      ->type_name("V");
  command.add_flag("--interactions", explain->interactions,
                   "A column a:b for each ordered pair of players");
  command.add_flag("--all-trees", explain->all_trees, "Also those after the best iteration");
  add_threads_option(command, explain->threads);
  return [explain] { return explain->run(); };
}

}  // namespace cli
