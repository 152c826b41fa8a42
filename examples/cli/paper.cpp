#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include <hxai/study/paper/enforced.hpp>
#include <hxai/study/paper/system.hpp>

#include "commands.hpp"
#include "options.hpp"
#include "output_file.hpp"
#include "published_protocol.hpp"
#include "report/paper_page.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using namespace hxai;
namespace paper = study::paper;

struct PaperCommand {
  std::optional<std::string> data;
  std::string out;
  std::vector<std::string> names;
  std::size_t seeds = 200;
  unsigned threads = 0;

  /// Every file is read before the first model is trained.
  std::map<paper::Set, paper::DataSet> read_sets() const {
    using Names = std::vector<std::string>;
    const Names usual = data ? Names{"appliances", "power", "bike"} : Names{"system"};
    std::map<paper::Set, paper::DataSet> sets;
    for (const auto& name : names.empty() ? usual : names) {
      const auto set = parse_enum<paper::Set>("set", name);
      if (set != paper::Set::system && !data) throw InputError{"the set " + name + " needs --data"};
      sets[set] = set == paper::Set::system ? paper::DataSet{} : paper::read_set(set, *data);
    }
    return sets;
  }

  SetResults compare(paper::Set set, const paper::DataSet& rows) const {
    const std::string name = to_string(set);
    SetResults results{name, at_place(name, [&] {
                         return set == paper::Set::system
                                    ? paper::system_summaries()
                                    : paper::summarize(rows,
                                                       workers(threads, "Training on " + name));
                       })};
    for (const auto& methods :
         {published_methods(results.summaries), paper::enforced_methods(results.summaries)}) {
      for (const auto& method : methods) {
        results.sweeps.push_back(paper::sweep(method, seeds, workers(threads, "Drawing noise")));
      }
    }
    study::SeededRandomness random{1};
    results.lone_release = study::lone_release(paper::shares_of(results.summaries), 0,
                                               paper::epsilons().back(), random);
    return results;
  }

  int run() const {
    const auto sets = read_sets();
    const std::filesystem::path folder{out};
    std::error_code shown_by_the_files;
    std::filesystem::create_directories(folder, shown_by_the_files);
    const OutputFile table{folder / "results.csv"};
    const OutputFile report{folder / "report.html"};

    std::cout
        << "NOT PRIVATE: these experiments see noise-free values, and the published setting's\n"
           "epsilon is no privacy guarantee.\n\n";
    std::ostringstream csv;
    csv << paper::csv_heading;
    std::vector<SetResults> all;
    for (const auto& [set, rows] : sets) {
      const SetResults& results = all.emplace_back(compare(set, rows));
      for (const auto& sweep : results.sweeps) write_csv(csv, results.name, sweep);
      std::cout << "Set " << results.name << ", at epsilon 20, over " << counted(seeds, "seed")
                << ".\n"
                << describe_gap(results) << '\n'
                << scores_of(results) << '\n'
                << std::flush;
    }
    const auto system = paper::run_system_study(workers(threads, "System level"));
    std::cout << system;
    table.write(csv.str());
    report.write(paper_page(all, system, seeds));
    print_notes({"wrote results.csv and report.html in " + printable(out)});
    return exit_answered;
  }
};

}  // namespace

Run paper_command(CLI::App& command) {
  auto experiments = std::make_shared<PaperCommand>();
  command
      .add_option("--data", experiments->data,
                  "The folder of the UCI files; without it, only the system level")
      ->type_name("DIR");
  command.add_option("--out", experiments->out, "Where results.csv and report.html go")
      ->required()
      ->type_name("DIR");
  command.add_option("--sets", experiments->names, "Some of: " + join(names_of(paper::Set{})))
      ->delimiter(',');
  command.add_option("--seeds", experiments->seeds, "Noise draws for each epsilon (default 200)")
      ->transform(whole_number(1, 100'000))
      ->type_name("N");
  add_threads_option(command, experiments->threads);
  return [experiments] { return experiments->run(); };
}

}  // namespace cli
