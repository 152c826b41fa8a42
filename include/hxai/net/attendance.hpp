#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <unordered_map>

#include <hxai/net/bodies.hpp>

namespace hxai::net {

/// What each household has said in one call.
class Attendance {
 public:
  void add_willing(const PublicKey& household, const Willing& willing) {
    willing_[household] = willing.until;
  }

  void forget_willing() { willing_.clear(); }

  /// Its last word: an answer, or else none that can be used.
  void add_reply(const PublicKey& household, std::optional<ByteView> answer) {
    willing_.erase(household);
    replies_[household] = answer ? std::optional{digest_of(purpose, *answer)} : std::nullopt;
    answers_ += answer ? 1U : 0U;
  }

  bool has_replied(const PublicKey& household) const { return replies_.contains(household); }
  bool has_spoken(const PublicKey& household) const {
    return has_replied(household) || willing_.contains(household);
  }
  std::size_t replies() const { return replies_.size(); }
  std::size_t voices() const { return replies_.size() + willing_.size(); }
  std::size_t answers() const { return answers_; }

  bool has_answer_of(const PublicKey& household) const {
    return has_replied(household) && replies_.at(household);
  }

  /// True once, if it is not the answer that the household gave before.
  bool is_contradicted_by(const PublicKey& household, ByteView answer) {
    auto& first = replies_.at(household);
    if (first == digest_of(purpose, answer)) return false;
    first.reset();
    return true;
  }

  /// Those that have answered, and those that an invitation could still reach in time.
  std::size_t expected(Instant now) const {
    return answers_ + static_cast<std::size_t>(std::ranges::count_if(
                          willing_, [&](const auto& willing) { return willing.second > now; }));
  }

 private:
  static constexpr std::string_view purpose = "hxai.answer.1";

  std::unordered_map<PublicKey, Instant> willing_;
  std::unordered_map<PublicKey, std::optional<Digest>> replies_;
  std::size_t answers_ = 0;
};

}  // namespace hxai::net
