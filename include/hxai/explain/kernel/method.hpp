#pragma once

#include <cstddef>
#include <functional>
#include <utility>

#include <hxai/explain/ensemble.hpp>
#include <hxai/explain/kernel/sums.hpp>

namespace hxai::kernel {

struct Game {
  Ensemble model;
  Players players;
  bool has_pairs;
  InstructionSet set;
  unsigned threads;
};

using AddBlock = std::function<void(const Block&, Sums&)>;

/// The rows of one call.
struct Rows {
  std::size_t count;
  /// The most that a block has room for.
  std::size_t room;
  /// Calls `add` for all rows, in blocks of at most `most`, and on several threads at once.
  std::function<void(std::size_t most, const AddBlock& add)> sweep;
};

/// A kind of SHAP. A program compiles only the kernels of the kind that it uses.
class Method {
 public:
  explicit Method(Game its_game) : game{std::move(its_game)} {}
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  /// Adds the trees' values for all rows, and gives the trees' baseline. Neither depends on the
  /// number of threads.
  virtual double add(const Rows& rows) const = 0;

  const Game game;
};

}  // namespace hxai::kernel
