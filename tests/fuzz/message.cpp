// Any bytes are a message or an InputError. A fuzzer cannot sign, so each decoder gets them
// directly.
#include <cstddef>
#include <cstdint>

#include "support/decode.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const hxai::Opener opener{
      hxai::SigningKey::from_secret_hex(hxai::to_hex(hxai::Bytes(32, 3)))};
  decoders_that_take({data, size});
  try {
    hxai::ByteReader reader{{data, size}};
    const auto heading = hxai::net::Heading::decode(reader);
    hxai::format_instant(heading.sent);
    const hxai::ByteView body = reader.view();
    decoders_that_take(body);
    hxai::net::Envelope{{data, size}}.open(opener);
  } catch (const hxai::InputError&) {
    return 0;
  }
  return 0;
}
