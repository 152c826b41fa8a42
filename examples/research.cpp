// Scores a choice of parts on your own matrices. It needs no file, date or stored key.
#include <iostream>
#include <vector>

#include <hxai/hxai.hpp>

int main() {
  using namespace hxai;

  // Any Eigen expression will do: a row an hour from midnight, a column a category, in kWh.
  const Categories categories{"heat pump", "car", "lights"};
  const Eigen::Array3f size{1.0F, 2.5F, 0.2F};
  std::vector<Readings> homes;
  homes.reserve(100);
  while (homes.size() < 100) {
    homes.emplace_back(categories,
                       Eigen::ArrayXXf::Random(168, 3).abs().rowwise() * size.transpose());
  }

  const auto query = study::rehearsal_of(Importance{.epsilon = Epsilon{4}}, {.model = Forecast{}});

  // How much does a small forecast model lose against the default one?
  const auto reference = study::oracle_of(homes, query, TreeShap{}).mean;
  const TreeShap small{{.trees = 10, .depth = 2}};
  std::cout << study::evaluate(homes, query, small, LaplaceSummarizer{},
                               {.trials = 200, .reference = reference});
}
