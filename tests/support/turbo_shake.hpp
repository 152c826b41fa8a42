#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <hxai/prio3/xof.hpp>

/// TurboSHAKE128 of RFC 9861, the XOF of the drafts' test vectors. It is slow, and for them alone.
struct TurboShake {
  static constexpr std::uint32_t algorithm_id = 7;

  static hxai::prio3::Bytes stream(hxai::prio3::ByteView message, std::size_t length,
                                   std::uint8_t domain = 1) {
    constexpr std::size_t rate = 168;
    Lanes state{};
    const auto absorb = [&](std::size_t at, std::uint64_t byte) {
      state.at(at % rate / 8) ^= byte << (at % 8 * 8);
    };
    for (std::size_t at = 0; at < message.size(); ++at) {
      absorb(at, message[at]);
      if (at % rate == rate - 1) permute(state);
    }
    absorb(message.size(), domain);
    absorb(rate - 1, 0x80);

    hxai::prio3::Bytes output(length);
    for (std::size_t at = 0; at < length; ++at) {
      if (at % rate == 0) permute(state);
      output[at] = hxai::prio3::byte(state.at(at % rate / 8) >> (at % 8 * 8));
    }
    return output;
  }

 private:
  using Lanes = std::array<std::uint64_t, 25>;  ///< Lane (x, y) is at x + 5y.

  /// The last 12 of Keccak's 24 rounds. A shift register gives each round's constant.
  static void permute(Lanes& state) {
    unsigned shifter = 1;
    for (int round = 0; round < 24; ++round) {
      std::uint64_t constant = 0;
      for (unsigned place = 1; place <= 64; place *= 2) {
        constant |= std::uint64_t{shifter & 1} << (place - 1);
        shifter = shifter << 1 ^ (shifter >> 7) * 0x171;
      }
      if (round < 12) continue;
      mix(state);
      state[0] ^= constant;
    }
  }

  /// Theta, rho, pi and chi.
  static void mix(Lanes& state) {
    std::array<std::uint64_t, 5> parity{};
    for (std::size_t at = 0; at < 25; ++at) parity[at % 5] ^= state[at];
    for (std::size_t at = 0; at < 25; ++at)
      state[at] ^= parity[(at + 4) % 5] ^ std::rotl(parity[(at + 1) % 5], 1);

    Lanes moved{state[0]};
    std::size_t x = 1;
    std::size_t y = 0;
    for (int step = 1; step <= 24; ++step) {
      const std::uint64_t lane = state[x + 5 * y];
      x = std::exchange(y, (2 * x + 3 * y) % 5);
      moved[x + 5 * y] = std::rotl(lane, step * (step + 1) / 2);
    }
    for (std::size_t at = 0; at < 25; ++at) {
      const std::size_t row = at - at % 5;
      state[at] = moved[at] ^ (~moved[row + (at + 1) % 5] & moved[row + (at + 2) % 5]);
    }
  }
};
