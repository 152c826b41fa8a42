#include <cstddef>
#include <fstream>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <hxai/hxai.hpp>
#include <hxai/pilot/state.hpp>

#include "commands.hpp"
#include "options.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using namespace hxai;

struct StudyCommand {
  ZoneOptions source;
  QueryOptions asked;
  std::vector<std::string> epsilons{QueryOptions::default_epsilon};
  std::vector<std::string> trusts{"local"};
  std::vector<std::string> allocations{"uniform"};
  std::vector<std::string> weightings{"plain"};
  std::optional<std::string> published_epsilon;
  std::optional<std::size_t> resample;
  Eigen::Index top = 3;
  std::size_t trials = 200;
  std::optional<std::string> draws_file;
  bool json = false;

  /// A row of the table.
  struct Row {
    Query query;
    Allocation allocation;
    Weighting weighting;
  };

  std::vector<Row> rows(const pilot::Zone& zone) const {
    const auto asker = pilot::Operator::for_zone(zone.name);
    std::vector<Row> all;
    for (const auto& trust : trusts) {
      for (const auto& epsilon : epsilons) {
        const Question question = asked.question(zone, epsilon);
        Scope scope = asked.scope(zone, question, trust);
        if (resample) scope.period.reset();  // each month has its own
        for (const auto& name : allocations) {
          const auto allocation = parse_enum<Allocation>("allocation", name);
          scope.floor = floor_for(allocation, zone.limits(), epsilon_of(question));
          for (const auto& weighting : weightings) {
            all.push_back({asker.ask(question, scope), allocation,
                           parse_enum<Weighting>("weighting", weighting)});
          }
        }
      }
    }
    return all;
  }

  study::Evaluation evaluate(const study::Oracle& oracle, const Row& row,
                             study::TrialOptions<ZoneEstimate> options) const {
    if (row.allocation == Allocation::categories) {
      options.allot_from =
          published_epsilon ? Epsilon::parse(*published_epsilon) : row.query.epsilon();
    }
    if (row.query.trust() == Trust::split)
      return study::evaluate(oracle, row.query, SplitSummarizer{}, options);
    return row.weighting == Weighting::precision
               ? study::evaluate<PrecisionAggregator>(oracle, row.query, LaplaceSummarizer{},
                                                      options)
               : study::evaluate(oracle, row.query, LaplaceSummarizer{}, options);
  }

  study::Oracle explain(const pilot::Zone& zone, const Query& query) const {
    const auto explaining = workers(source.threads, "Explaining households");
    if (resample) {
      const auto months = study::household_months(zone);
      print_notes({concat("drawing ", *resample, " households from ",
                          counted(months.size(), "household-month"))});
      return study::resample(study::oracle_of(months, query, TreeShap{}, explaining), *resample,
                             source.seed.value_or(1));
    }
    auto oracle = study::oracle_of(zone, query, TreeShap{}, explaining);
    for (const auto& [member, cause] : oracle.failures) {
      print_notes({zone.members[member].id + " counts as zero: " + cause});
    }
    return oracle;
  }

  int run() const {
    const pilot::Zone whole = source.zone();
    const auto period = rows(whole).at(0).query.scope().period;
    const pilot::Zone zone = period ? whole.serving(*period) : whole;
    const auto sweep = rows(zone);
    source.check_files(zone);

    std::ofstream draws;
    const auto check_draws = [&] {
      if (draws_file && !draws.flush()) throw InputError{"cannot write " + quote(*draws_file)};
    };
    if (draws_file) draws.open(*draws_file);
    check_draws();

    const auto oracle = explain(zone, sweep.front().query);
    study::TrialOptions<ZoneEstimate> options{
        .trials = trials,
        .seed = source.seed.value_or(1),
        .limits = resample ? std::vector<Epsilon>{} : zone.limits(),
        .top = top,
        .workers = workers(source.threads, "Running trials")};
    if (draws_file) {
      options.on_trial = [&](const ZoneEstimate& drawn) {
        draws << study::draw_json(drawn, oracle) << '\n';
      };
    }
    std::vector<study::Evaluation> evaluations;
    evaluations.reserve(sweep.size());
    for (const auto& row : sweep) {
      auto& evaluation = evaluations.emplace_back(evaluate(oracle, row, options));
      if (allocations.size() * weightings.size() > 1 || row.allocation != Allocation::uniform) {
        evaluation.method = to_string(row.allocation) + ", " + to_string(row.weighting);
      }
    }
    check_draws();
    print_result(evaluations, json);
    return exit_answered;
  }
};

}  // namespace

Run study_command(CLI::App& command) {
  auto study = std::make_shared<StudyCommand>();
  study->source.declare(command);
  study->asked.declare(command);
  command.add_option("--epsilon", study->epsilons, "One or a list, such as 0.5,1,2 (default 2)")
      ->delimiter(',')
      ->type_name("E");
  command.add_option("--trust", study->trusts, "One or a list of: " + join(names_of(Trust{})))
      ->delimiter(',');
  command
      .add_option("--allocation", study->allocations,
                  "One or a list of: " + join(names_of(Allocation{})))
      ->delimiter(',');
  command
      .add_option("--published-epsilon", study->published_epsilon,
                  "Of the earlier estimate that categories are allotted by")
      ->type_name("E");
  command
      .add_option("--weighting", study->weightings,
                  "One or a list of: " + join(names_of(Weighting{})))
      ->delimiter(',');
  command
      .add_option("--resample", study->resample,
                  "Draw N households from the zone's household-months")
      ->transform(whole_number(1, max_cohort))
      ->excludes("--from")
      ->excludes("--to")
      ->excludes("--limits")
      ->type_name("N");
  command.add_option("--top", study->top, "The k of the top-k overlap (default 3)")
      ->transform(whole_number(1, Categories::max_size))
      ->type_name("K");
  command.add_option("--trials", study->trials, "Noisy answers for each epsilon (default 200)")
      ->transform(whole_number(1, 100'000'000))
      ->type_name("N");
  command.add_option("--draws", study->draws_file, "Write a line of JSON for each trial")
      ->type_name("FILE");
  command.add_flag("--json", study->json, "Print JSON");
  return [study] { return study->run(); };
}

}  // namespace cli
