// Explains a model that XGBoost or LightGBM saved, without either. Its argument is the file.
#include <iostream>

#include <hxai/explain/model_file.hpp>
#include <hxai/explain/prepared_shap.hpp>

int main(int argc, char** argv) {
  using namespace hxai;
  if (argc != 2) {
    std::cerr << "usage: own_model MODEL\n";
    return 2;
  }
  const TreeModel model = read_model(argv[1]);
  const Eigen::MatrixXf rows = Eigen::MatrixXf::Random(1000, model.ensemble.features()).cwiseAbs();

  const auto shap = PreparedShap::interventional(model.ensemble, rows.topRows(100), {.threads = 2});
  std::cout << "First row: " << shap.explain(rows.row(0)).values << '\n';
  std::cout << "Mean magnitude: " << shap.summarize(rows).mean_absolute.transpose() << '\n';
}
