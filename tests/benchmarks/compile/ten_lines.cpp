#include <iostream>

#include <Eigen/Core>
#include <nlohmann/json.hpp>

int main(int /*count*/, char** arguments) {
  const auto json = nlohmann::json::parse(arguments[1]);
  const Eigen::MatrixXd matrix = Eigen::MatrixXd::Random(json["rows"].get<int>(), 3);
  std::cout << json.dump(2) << (matrix * matrix.transpose()).eval() << '\n';
}
