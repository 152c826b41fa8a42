#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>
#include <xgboost/c_api.h>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>
#include <hxai/explain/ensemble.hpp>
#include <hxai/explain/saved_trees.hpp>
#include <hxai/explain/saved_ubjson.hpp>

namespace hxai {

/// Gradient boosting on squared error. The defaults suit a household's demand model.
struct Training {
  int trees = 60;
  int depth = 4;
  double learning_rate = 0.15;
  int least_leaf_rows = 1;

  void check() const {
    const bool valid =
        trees >= 1 && depth >= 1 && learning_rate > 0 && learning_rate <= 1 && least_leaf_rows >= 1;
    if (!valid) {
      throw InputError{
          "training needs a tree, a depth and a leaf of 1 or more, and a learning rate in (0, 1]"};
    }
  }
};

namespace detail {

using XgboostHandle = std::unique_ptr<void, int (*)(void*)>;

inline void check_xgboost(int status) {
  if (status == 0) return;
  const std::string_view message = XGBGetLastError();  // a stack trace follows its first line
  throw std::runtime_error{concat("XGBoost: ", message.substr(0, message.find('\n')))};
}

inline Saved saved_form_of(BoosterHandle booster) {
  bst_ulong size = 0;
  const char* buffer = nullptr;
  check_xgboost(XGBoosterSaveModelToBuffer(booster, R"({"format":"ubj"})", &size, &buffer));
  return UbjsonReader{{buffer, static_cast<std::size_t>(size)}}.read();
}

}  // namespace detail

/// Trains on one thread, so the result repeats. A NaN feature is missing; the target is finite.
template <class Features, class Target>
Ensemble train(const Eigen::DenseBase<Features>& features, const Eigen::DenseBase<Target>& target,
               const Training& training = {}) {
  using detail::check_xgboost;
  training.check();
  if (features.size() == 0 || features.rows() != target.size()) {
    throw InputError{concat("cannot train on ", features.rows(), " x ", features.cols(),
                            " features and ", target.size(), " targets")};
  }
  const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> rows =
      features.derived().template cast<float>();
  const Eigen::VectorXd wanted = target.derived().template cast<double>();
  const double mean = wanted.mean();
  // XGBoost's stopping thresholds are absolute, so it sees a target of unit spread in any unit.
  const double spread = std::sqrt((wanted.array() - mean).square().mean());
  if (!std::isfinite(spread)) throw InputError{"the target is not finite"};
  if (spread == 0) return {{}, rows.cols(), mean};
  const Eigen::VectorXf labels = ((wanted.array() - mean) / spread).cast<float>();

  DMatrixHandle data = nullptr;
  check_xgboost(XGDMatrixCreateFromMat(rows.data(), static_cast<bst_ulong>(rows.rows()),
                                       static_cast<bst_ulong>(rows.cols()),
                                       std::numeric_limits<float>::quiet_NaN(), &data));
  const detail::XgboostHandle data_owner{data, XGDMatrixFree};
  check_xgboost(
      XGDMatrixSetFloatInfo(data, "label", labels.data(), static_cast<bst_ulong>(labels.size())));

  BoosterHandle booster = nullptr;
  check_xgboost(XGBoosterCreate(&data, 1, &booster));
  const detail::XgboostHandle booster_owner{booster, XGBoosterFree};
  const auto set = [&](const char* name, const std::string& value) {
    check_xgboost(XGBoosterSetParam(booster, name, value.c_str()));
  };
  set("verbosity", "0");
  set("nthread", "1");
  set("tree_method", "hist");
  set("base_score", "0");
  set("max_depth", std::to_string(training.depth));
  set("min_child_weight", std::to_string(training.least_leaf_rows));  // each row weighs 1
  set("eta", shortest(training.learning_rate));
  for (int round = 0; round < training.trees; ++round) {
    check_xgboost(XGBoosterUpdateOneIter(booster, round, data));
  }

  const detail::Saved saved = detail::saved_form_of(booster);
  std::vector<RegressionTree> trees;
  for (const auto& tree : saved["learner"]["gradient_booster"]["model"]["trees"].parts) {
    trees.push_back(detail::tree_from(tree, spread));
  }
  return {std::move(trees), rows.cols(), mean};
}

}  // namespace hxai
