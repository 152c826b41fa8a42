// Explains a scikit-learn forest, from the arrays that own_forest.py saves.
#include <iostream>
#include <vector>

#include <hxai/core/file.hpp>
#include <hxai/explain/prepared_shap.hpp>
#include <hxai/explain/tree_arrays.hpp>
#include <hxai/json/parser.hpp>

int main(int argc, char** argv) {
  using namespace hxai;
  if (argc != 2) {
    std::cerr << "usage: own_forest FOREST.json\n";
    return 2;
  }
  const Json saved = parse_json(read_file(argv[1], 1 << 30));

  std::vector<TreeArrays> trees;
  for (const Json& tree : saved.at("trees")) {
    trees.push_back({tree.at("left"), tree.at("right"), tree.at("feature"), tree.at("threshold"),
                     tree.at("value"), tree.at("cover"), tree.at("missing_goes_left")});
  }
  const Ensemble forest = ensemble_from(trees, saved.at("features"), Ties::go_left,
                                        Precision::float32, {.average = true});

  const Eigen::RowVectorXd row = Eigen::RowVectorXd::Ones(forest.features());
  const Explanation explanation = PreparedShap::path_dependent(forest).explain(row);
  std::cout << "Prediction: " << forest.predict(row) << "\nBaseline: " << explanation.baseline
            << "\nValues: " << explanation.values << '\n';
}
