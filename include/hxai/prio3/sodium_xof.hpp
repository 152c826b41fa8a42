#pragma once

// Needs libsodium, as nothing else in this folder does.

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include <sodium.h>

#include <hxai/prio3/xof.hpp>

namespace hxai::prio3 {

/// ChaCha20's stream, keyed by the message's BLAKE2b hash. The drafts have TurboSHAKE128 here,
/// which libsodium lacks.
struct SodiumXof {
  static constexpr std::uint32_t algorithm_id = 0xFFFF'4858;  ///< In the range for private use.

  static Bytes stream(ByteView message, std::size_t length) {
    static const bool started = sodium_init() >= 0;
    if (!started) throw std::runtime_error{"libsodium could not start"};
    constexpr std::string_view personal = "hxai.prio3.xof.1";
    static_assert(personal.size() == crypto_generichash_blake2b_PERSONALBYTES);

    std::array<std::uint8_t, crypto_stream_chacha20_KEYBYTES> key{};
    crypto_generichash_blake2b_salt_personal(
        key.data(), key.size(), message.data(), message.size(), nullptr, 0, nullptr,
        reinterpret_cast<const std::uint8_t*>(personal.data()));
    constexpr std::array<std::uint8_t, crypto_stream_chacha20_NONCEBYTES> nonce{};
    Bytes output(length);
    crypto_stream_chacha20(output.data(), output.size(), nonce.data(), key.data());
    return output;
  }
};

static_assert(Xof<SodiumXof>);

}  // namespace hxai::prio3
