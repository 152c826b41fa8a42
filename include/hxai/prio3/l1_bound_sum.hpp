#pragma once

// The validity circuit of the Prio3L1BoundSum draft.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <hxai/prio3/field.hpp>

namespace hxai::prio3 {

/// Accepts `length` whole numbers whose sum is at most `max_value`. Each of them, and their sum, is
/// encoded in bits. The one gadget is ParallelSum(Mul, chunk_length).
class L1BoundSum {
 public:
  /// Throws Rejected if any is zero.
  L1BoundSum(std::size_t length, std::uint64_t max_value, std::size_t chunk_length)
      : length_{length},
        max_value_{max_value},
        chunk_length_{chunk_length},
        bits_{static_cast<std::size_t>(64 - std::countl_zero(max_value))} {
    require(length > 0 && max_value > 0 && chunk_length > 0, "a parameter of the circuit is zero");
  }

  /// With the chunk length that gives the shortest proof, and of those the smallest.
  static L1BoundSum shortest(std::size_t length, std::uint64_t max_value) {
    L1BoundSum best{length, max_value, 1};
    for (std::size_t chunk = 2; 2 * chunk < best.proof_len(); ++chunk) {
      if (const L1BoundSum other{length, max_value, chunk}; other.proof_len() < best.proof_len())
        best = other;
    }
    return best;
  }

  std::size_t output_len() const { return length_; }
  std::size_t meas_len() const { return (length_ + 1) * bits_; }
  std::size_t arity() const { return 2 * chunk_length_; }
  /// Also the length of the joint randomness.
  std::size_t gadget_calls() const { return (meas_len() + chunk_length_ - 1) / chunk_length_; }
  std::size_t wire_poly_len() const { return std::bit_ceil(1 + gadget_calls()); }
  std::size_t proof_len() const { return arity() + 2 * wire_poly_len() - 1; }
  std::size_t verifier_len() const { return arity() + 2; }

  /// Throws Rejected for a measurement that the circuit would not accept.
  Vector encode(std::span<const std::uint64_t> measurement) const {
    require(measurement.size() == length_, "the measurement has the wrong length");
    Vector encoded;
    encoded.reserve(meas_len());
    std::uint64_t weight = 0;
    for (const auto value : measurement) {
      require(value <= max_value_ - weight, "the measurement is too large");
      weight += value;
      encode_range_checked_int(value, encoded);
    }
    encode_range_checked_int(weight, encoded);
    return encoded;
  }

  Vector truncate(VectorView meas) const {
    return decode_range_checked_ints(meas.first(length_ * bits_));
  }

  /// The first half of `eval`: each wire has its seed, and then its input to each call of the
  /// gadget. If the bits are 0 or 1, the outputs of the calls add up to zero.
  std::vector<Vector> wires(VectorView meas, VectorView seeds, VectorView joint_rand) const {
    std::vector<Vector> wires(arity(), Vector(wire_poly_len()));
    for (std::size_t wire = 0; wire < arity(); ++wire) wires[wire][0] = seeds[wire];
    for (std::size_t call = 0; call < gadget_calls(); ++call) {
      Field128 power{1};
      for (std::size_t i = 0; i < chunk_length_; ++i) {
        power *= joint_rand[call];
        wires[2 * i][1 + call] = power * bit_of(meas, call, i);
        wires[2 * i + 1][1 + call] = bit_of(meas, call, i) - Field128{1};
      }
    }
    return wires;
  }

  /// From shares, a share of the `dot` of each wire with some weights. It takes the weights into
  /// the powers, which halves an aggregator's multiplications.
  Vector weighted_wires(VectorView meas, VectorView seeds, VectorView joint_rand,
                        const Field128& shares_inv, VectorView weights) const {
    const VectorView of_calls = weights.subspan(1, gadget_calls());
    const Field128 ones =
        shares_inv * std::accumulate(of_calls.begin(), of_calls.end(), Field128{});
    Vector powers{of_calls.begin(), of_calls.end()};
    Vector bits(powers.size());
    Vector sums(arity());
    for (std::size_t i = 0; i < chunk_length_; ++i) {
      for (std::size_t call = 0; call < powers.size(); ++call) {
        powers[call] *= joint_rand[call];
        bits[call] = bit_of(meas, call, i);
      }
      sums[2 * i] = weights[0] * seeds[2 * i] + dot(powers, bits);
      sums[2 * i + 1] = weights[0] * seeds[2 * i + 1] + dot(of_calls, bits) - ones;
    }
    return sums;
  }

  /// The second half of `eval`, which is zero if the encoded sum is that of the numbers.
  Field128 weight_check(VectorView meas) const {
    Vector excess(bits_);
    for (std::size_t at = 0; at < length_; ++at) add_to(excess, meas.subspan(at * bits_, bits_));
    subtract_from(excess, meas.last(bits_));
    return decode_range_checked_ints(excess).front();
  }

 private:
  /// The last chunk is padded with zeros.
  Field128 bit_of(VectorView meas, std::size_t call, std::size_t i) const {
    const std::size_t at = call * chunk_length_ + i;
    return at < meas.size() ? meas[at] : Field128{};
  }

  /// The most that all bits but the last can hold. The last is worth the rest of `max_value`.
  std::uint64_t all_ones() const { return (std::uint64_t{1} << (bits_ - 1)) - 1; }

  void encode_range_checked_int(std::uint64_t value, Vector& encoded) const {
    const std::uint64_t last = value >> (bits_ - 1);
    const std::uint64_t rest = value - ((0 - last) & (max_value_ - all_ones()));
    for (std::size_t bit = 0; bit + 1 < bits_; ++bit) encoded.emplace_back(rest >> bit & 1);
    encoded.emplace_back(last);
  }

  Vector decode_range_checked_ints(VectorView encoded) const {
    Vector weights(bits_, Field128{max_value_ - all_ones()});
    for (std::size_t bit = 0; bit + 1 < bits_; ++bit)
      weights[bit] = Field128{std::uint64_t{1} << bit};
    Vector values(encoded.size() / bits_);
    for (std::size_t at = 0; at < values.size(); ++at)
      values[at] = dot(encoded.subspan(at * bits_), weights);
    return values;
  }

  std::size_t length_;
  std::uint64_t max_value_;
  std::size_t chunk_length_;
  std::size_t bits_;
};

}  // namespace hxai::prio3
