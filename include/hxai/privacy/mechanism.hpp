#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>
#include <utility>

#include <hxai/core/epsilon.hpp>
#include <hxai/core/part.hpp>
#include <hxai/privacy/error_law.hpp>
#include <hxai/privacy/randomness.hpp>

namespace hxai {

/// Noise that makes the steps of a BoundedVector differentially private at an epsilon, and at its
/// `delta`, which may be zero. `draw` gives one step's, and `error` is the law of that, in steps.
/// Who adds it, a box or two aggregators, is the query's trust model.
template <class M>
concept MechanismPart =
    Part<M> && requires(const M& mechanism, Epsilon epsilon, Randomness& random) {
      { mechanism.delta } -> std::convertible_to<double>;
      { mechanism.draw(epsilon, random) } -> std::same_as<std::int64_t>;
      { mechanism.error(epsilon) } -> std::same_as<ErrorLaw>;
    };

struct MechanismFacts {
  double delta = 0;
};

/// A mechanism of any type.
class Mechanism : public AnyPart<MechanismFacts> {
 public:
  explicit Mechanism(UnknownPart part) : AnyPart{std::move(part)} {}

  template <MechanismPart M>
  Mechanism(const M& mechanism)
      : AnyPart{mechanism, +[](const M& own) { return MechanismFacts{own.delta}; }},
        draw_{[](const Mechanism& self, Epsilon epsilon, Randomness& random) {
          return self.as<M>()->draw(epsilon, random);
        }},
        error_{
            [](const Mechanism& self, Epsilon epsilon) { return self.as<M>()->error(epsilon); }} {
    if (std::isnan(delta()) || delta() < 0 || delta() >= 1)
      throw InputError{"a delta is at least 0 and under 1, not " + shortest(delta())};
  }

  double delta() const { return facts().delta; }
  std::int64_t draw(Epsilon epsilon, Randomness& random) const {
    return known().draw_(*this, epsilon, random);
  }
  ErrorLaw error(Epsilon epsilon) const { return known().error_(*this, epsilon); }

 private:
  const Mechanism& known() const {
    if (draw_ == nullptr) throw InputError{"the mechanism " + quote(name()) + " is not known here"};
    return *this;
  }

  std::int64_t (*draw_)(const Mechanism&, Epsilon, Randomness&) = nullptr;
  ErrorLaw (*error_)(const Mechanism&, Epsilon) = nullptr;
};

/// What follows an epsilon in a text.
inline std::string and_delta(double delta) { return delta > 0 ? concat(", delta ", delta) : ""; }

}  // namespace hxai
