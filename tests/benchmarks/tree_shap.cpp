// Times our side of tree_shap.py. Arguments: a model, a file of row-major floats, and then jobs of
// the form KIND:ROWS:BACKGROUND:INSTRUCTIONS:THREADS. It prints each job's least time in seconds.
#include <algorithm>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

#include <hxai/explain/model_file.hpp>
#include <hxai/explain/prepared_shap.hpp>

#include "support/stopwatch.hpp"

namespace {

using namespace hxai;
using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

double run_job(const Ensemble& model, const RowMajor& data, std::string job) {
  std::ranges::replace(job, ':', ' ');
  std::string kind;
  std::string instructions;
  Eigen::Index rows = 0;
  Eigen::Index background = 0;
  ShapOptions options;
  std::istringstream{job} >> kind >> rows >> background >> instructions >> options.threads;
  options.interactions = kind.ends_with("pairs");
  if (instructions != "best")
    options.instructions = parse_enum<InstructionSet>("instruction set", instructions);
  if (options.instructions > best_instruction_set()) return std::nan("");
  const auto prepare = [&] {
    return background == 0
               ? PreparedShap::path_dependent(model, options)
               : PreparedShap::interventional(model, data.bottomRows(background), options);
  };
  if (kind.starts_with("memory")) {
    const double before = peak_megabytes(true);
    static_cast<void>(prepare().summarize(data.topRows(rows)));
    return peak_megabytes(false) - before;
  }

  const auto prepared = kind == "prepared" ? std::optional{prepare()} : std::nullopt;
  double least = HUGE_VAL;
  double spent = 0;
  for (int run = 0; run < 3 || spent < 0.3; ++run) {
    const double seconds = seconds_of([&] {
      static_cast<void>(prepared ? prepared->explain(data.topRows(rows))
                                 : prepare().explain(data.topRows(rows)));
    });
    least = std::min(least, seconds);
    spent += seconds;
  }
  return least;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const Ensemble model = read_model(argv[1]).ensemble;
  const auto floats =
      static_cast<Eigen::Index>(std::filesystem::file_size(argv[2]) / sizeof(float));
  RowMajor data(floats / model.features(), model.features());
  open_input(argv[2]).read(reinterpret_cast<char*>(data.data()),
                           data.size() * std::streamsize{sizeof(float)});
  for (int job = 3; job < argc; ++job) std::cout << run_job(model, data, argv[job]) << '\n';
}
