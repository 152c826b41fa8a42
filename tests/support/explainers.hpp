#pragma once

#include <functional>

#include <hxai/explain/explainer.hpp>

/// The closed form for a target that is the sum of its features.
struct Excess {
  static hxai::Explanation explain(const hxai::Dataset& data) {
    return {data.features.rowwise() - data.features.colwise().mean(), data.target.mean()};
  }
};

struct Arbitrary {
  std::function<hxai::Explanation(const hxai::Dataset&)> explain;
};
