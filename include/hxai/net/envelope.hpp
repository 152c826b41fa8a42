#pragma once
// What every message travels in. docs/reference/messages.md gives the bytes.

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include <hxai/core/bytes.hpp>
#include <hxai/core/calendar.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/sealing.hpp>
#include <hxai/net/drop.hpp>

namespace hxai::net {

/// Their numbers are on the wire.
enum class Kind : std::uint8_t {
  agreement,
  revocation,
  roster,
  query,
  invitation,
  release,
  share,
  denial,
  cohort,
  estimate,
  poll,
  willing,
  wanted,
  checks,
  refusals,
};
constexpr std::array<std::string_view, 15> names_of(Kind /*tag*/) {
  return {"agreement", "revocation", "roster", "query",  "invitation",
          "release",   "share",      "denial", "cohort", "estimate",
          "poll",      "willing",    "wanted", "checks", "refusals"};
}

/// A share and checks are sealed already, by whoever made them.
constexpr bool is_sealed(Kind kind) {
  return kind == Kind::release || kind == Kind::denial || kind == Kind::cohort ||
         kind == Kind::estimate || kind == Kind::willing || kind == Kind::wanted ||
         kind == Kind::refusals;
}

inline constexpr std::size_t max_roster = 100'000;
inline constexpr std::size_t max_message_bytes = std::size_t{8} << 20;

/// Only those that list households may be large. A share grows with its labels, and
/// its limit is for the most that a query can have.
constexpr std::size_t max_body_bytes(Kind kind) {
  const bool lists = kind == Kind::roster || kind == Kind::cohort || kind == Kind::estimate ||
                     kind >= Kind::wanted;
  if (lists) return max_message_bytes - 1024;
  if (kind == Kind::share) return 1 << 20;
  return kind == Kind::invitation || kind == Kind::poll ? 65 << 10 : 64 << 10;
}

struct Heading {
  static constexpr std::int64_t format = 1;

  Kind kind;
  Digest network;
  PublicKey sender;
  PublicKey recipient;  ///< Zero for a dealer's, which are for all.
  Digest call;          ///< Zero for a dealer's.
  Instant sent;

  Bytes encode() const {
    ByteWriter writer;
    writer.integer(format);
    writer.integer(static_cast<std::int64_t>(kind));
    for (const auto& field : {network.bytes, sender.bytes, recipient.bytes, call.bytes})
      writer.raw(field);
    writer.integer(sent.time_since_epoch().count());
    return std::move(writer).take();
  }

  static Heading decode(ByteReader& reader) {
    if (reader.integer() != format) throw InputError{"the message is in an unknown format"};
    const auto kind = reader.integer();
    if (kind < 0 || kind >= std::ssize(names_of(Kind{})))
      throw InputError{"the message is of an unknown kind"};
    return {static_cast<Kind>(kind), {reader.raw<32>()}, {reader.raw<32>()},
            {reader.raw<32>()},      {reader.raw<32>()}, instant_from(reader.integer())};
  }
};

/// A message whose form is right. Nothing in it can be believed until `open` has returned.
class Envelope {
 public:
  /// Seals the body if its kind calls for it, and signs the whole.
  static Bytes encode(const Heading& heading, ByteView body, const SigningKey& sender) {
    ByteWriter writer;
    writer.raw(heading.encode());
    if (is_sealed(heading.kind)) {
      // With the heading inside, nobody can pass on another's sealed body as their own.
      ByteWriter inside = writer;
      inside.raw(body);
      writer.bytes(Recipient{heading.recipient}.seal(std::move(inside).take()));
    } else {
      writer.bytes(body);
    }
    Bytes message = std::move(writer).take();
    const Signature signature = sender.sign(digest_of(purpose, message));
    message.insert(message.end(), signature.bytes.begin(), signature.bytes.end());
    static_cast<void>(Envelope{message});  // what its recipient would drop is an error here
    return message;
  }

  /// The bytes must outlive it.
  explicit Envelope(ByteView message) : message_{message} {
    drop_unless(message.size() <= max_message_bytes, Drop::oversized);
    ByteReader reader{message};
    heading_ = Heading::decode(reader);
    body_ = reader.view();
    drop_unless(body_.size() <= max_body_bytes(heading_.kind), Drop::oversized);
    signature_ = {reader.raw<64>()};
    reader.check_done();
  }

  const Heading& heading() const { return heading_; }
  ByteView bytes() const { return message_; }

  /// The body of a kind that is not sealed, if its sender signed it.
  ByteView open() const {
    const auto digest =
        digest_of(purpose, message_.first(message_.size() - signature_.bytes.size()));
    drop_unless(verify(heading_.sender, digest, signature_), Drop::forged);
    return body_;
  }

  /// The same for any kind.
  Bytes open(const Opener& recipient) const {
    const ByteView body = open();
    if (!is_sealed(heading_.kind)) return {body.begin(), body.end()};
    const auto inside = recipient.open(body);
    const Bytes heading = heading_.encode();
    drop_unless(inside && inside->size() >= heading.size() &&
                    std::equal(heading.begin(), heading.end(), inside->begin()),
                Drop::forged);
    return {inside->begin() + std::ssize(heading), inside->end()};
  }

 private:
  static constexpr std::string_view purpose = "hxai.message.1";

  ByteView message_;
  Heading heading_{};
  ByteView body_;
  Signature signature_;
};

}  // namespace hxai::net
