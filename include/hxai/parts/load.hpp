#pragma once

#include <hxai/core/inline.hpp>
#include <hxai/query/model.hpp>

namespace hxai {

/// An interval's total load, from that interval's categories.
struct Load {
  static constexpr auto name = "load";

  static ModelFacts facts() { return {.target = "load", .is_of_total = true, .is_sum = true}; }
  static void build(auto& features) { features.add_sum_of_categories(); }
};

HXAI_INLINE Model default_model() { return Load{}; }

}  // namespace hxai
