#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <hxai/core/parallel.hpp>
#include <hxai/explain/ensemble.hpp>

namespace hxai::kernel {

inline constexpr std::size_t batch_bytes = std::size_t{24} << 20;

/// Trees in the form that a kernel needs, within a budget of memory. The first batch is kept, and
/// any others are made again for each call.
template <class Form>
class Batches {
 public:
  using Make = std::function<Form(const RegressionTree&)>;
  using Batch = std::vector<std::optional<Form>>;  ///< None is empty.

  void add(const RegressionTree& tree, std::size_t bytes) {
    if (trees_.empty() || bytes_ + bytes > batch_bytes) {
      trees_.emplace_back();
      bytes_ = 0;
    }
    bytes_ += bytes;
    trees_.back().push_back(&tree);
  }

  /// Once all trees are added.
  void prepare(unsigned threads, Make make) {
    threads_ = threads;
    make_ = std::move(make);
    if (!trees_.empty()) kept_ = made(0);
  }

  template <class Visit>
  void each(const Visit& visit) const {
    if (!trees_.empty()) visit(kept_);
    for (std::size_t batch = 1; batch < trees_.size(); ++batch) visit(made(batch));
  }

 private:
  Batch made(std::size_t batch) const {
    Batch forms(trees_[batch].size());
    parallel_for(forms.size(), {threads_},
                 [&](std::size_t index) { forms[index] = make_(*trees_[batch][index]); });
    return forms;
  }

  std::vector<std::vector<const RegressionTree*>> trees_;
  std::size_t bytes_ = 0;  ///< Of the last batch.
  unsigned threads_ = 1;
  Make make_;
  Batch kept_;
};

}  // namespace hxai::kernel
