#pragma once

// "FLP Specification" in the VDAF draft, for the one circuit.

#include <cstddef>
#include <span>

#include <hxai/prio3/l1_bound_sum.hpp>
#include <hxai/prio3/lagrange.hpp>

namespace hxai::prio3 {

/// A fully linear proof: the `query` of a sum of shares is the sum of their queries.
class Flp {
 public:
  /// One for each of the circuit's two outputs, and the point of the gadget's test.
  static constexpr std::size_t query_rand_len = 3;

  Flp(const L1BoundSum& valid, std::size_t shares)
      : valid_{valid},
        shares_inv_{Field128{shares}.inverse()},
        wire_polys_{valid.wire_poly_len()},
        gadget_polys_{2 * valid.wire_poly_len()} {}

  const L1BoundSum& valid() const { return valid_; }

  /// The wires' seeds, and then the gadget polynomial without its last value.
  Vector prove(VectorView meas, const Vector& prove_rand, VectorView joint_rand) const {
    const auto wires = valid_.wires(meas, prove_rand, joint_rand);
    Vector proof = prove_rand;
    proof.resize(valid_.proof_len());
    const auto gadget_poly = std::span{proof}.subspan(valid_.arity());
    for (std::size_t wire = 0; wire < wires.size(); wire += 2) {
      const Vector left = wire_polys_.double_evaluations(wires[wire]);
      const Vector right = wire_polys_.double_evaluations(wires[wire + 1]);
      for (std::size_t at = 0; at < gadget_poly.size(); ++at)
        gadget_poly[at] += left[at] * right[at];
    }
    return proof;
  }

  /// A share of the verifier: the circuit's output, each wire at a point, and the gadget there.
  Vector query(VectorView meas, VectorView proof, VectorView query_rand,
               VectorView joint_rand) const {
    const Field128& t = query_rand[2];
    // At a node, the wires would show the measurement.
    require(t.pow(wire_polys_.size()) != Field128{1}, "the test point is a root of unity");

    const auto given = proof.subspan(valid_.arity());
    Vector gadget_poly{given.begin(), given.end()};
    gadget_poly.push_back(gadget_polys_.last_value(given));
    Field128 range_check;
    for (std::size_t call = 1; call <= valid_.gadget_calls(); ++call)
      range_check += gadget_poly[2 * call];

    Vector verifier =
        valid_.weighted_wires(meas, proof, joint_rand, shares_inv_, wire_polys_.weights_at(t));
    verifier.insert(verifier.begin(),
                    query_rand[0] * range_check + query_rand[1] * valid_.weight_check(meas));
    verifier.push_back(dot(gadget_poly, gadget_polys_.weights_at(t)));
    return verifier;
  }

  static bool decide(VectorView verifier) {
    Field128 gadget;
    for (std::size_t wire = 1; wire + 1 < verifier.size(); wire += 2)
      gadget += verifier[wire] * verifier[wire + 1];
    return verifier.front() == Field128{} && gadget == verifier.back();
  }

 private:
  L1BoundSum valid_;
  Field128 shares_inv_;
  Lagrange wire_polys_;
  Lagrange gadget_polys_;
};

}  // namespace hxai::prio3
