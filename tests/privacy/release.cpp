#include <utility>

#include <hxai/privacy/laplace.hpp>
#include <hxai/privacy/release.hpp>
#include <hxai/study/dice.hpp>

#include "support/catch.hpp"
#include "support/parties.hpp"

using namespace hxai;

namespace {

struct TakesRawValues {
  using Payload = LaplacePayload;
  Payload summarize(const Eigen::VectorXd&, Receipt, Randomness&) const;
};
struct TakesNoReceipt {
  using Payload = LaplacePayload;
  Payload summarize(const BoundedVector&, Epsilon, Randomness&) const;
};
struct BorrowsTheReceipt {
  using Payload = LaplacePayload;
  Payload summarize(const BoundedVector&, const Receipt&, Randomness&) const;
};
struct ReturnsItsInput {
  using Payload = BoundedVector;
  Payload summarize(const BoundedVector&, Receipt, Randomness&) const;
};
struct StatesNoLaw {
  double scale() const;
  void encode(ByteWriter&) const;
  static StatesNoLaw decode(ByteReader&);
};

static_assert(!Summarizer<TakesRawValues> && !Summarizer<TakesNoReceipt> &&
              !Summarizer<BorrowsTheReceipt> && !Summarizer<ReturnsItsInput>);
static_assert(!Payload<StatesNoLaw> && !Payload<BoundedVector> && !Payload<Eigen::VectorXd>);

template <class Vector, class Ticket>
concept CanSummarize = requires(Randomness& random) {
  LocalSummarizer{}.summarize(std::declval<Vector>(), std::declval<Ticket>(), random);
};
static_assert(CanSummarize<BoundedVector, Receipt>);
static_assert(!CanSummarize<Eigen::VectorXd, Receipt> &&
              !CanSummarize<std::vector<std::int64_t>, Receipt>);
static_assert(!CanSummarize<BoundedVector, Receipt&> && !CanSummarize<BoundedVector, Epsilon> &&
              !CanSummarize<BoundedVector, Charge>);
static_assert(!std::is_constructible_v<BoundedVector, std::vector<std::int64_t>>);
static_assert(!std::is_copy_constructible_v<Receipt> && !std::is_default_constructible_v<Receipt>);
static_assert(
    !std::is_constructible_v<Release<LaplacePayload>, Charge, Digest, LaplacePayload, bool>);
static_assert(!std::is_constructible_v<Randomness, std::function<std::uint64_t()>>);

}  // namespace

TEST_CASE("a receipt is good for one draw") {
  auto redeemed = receipt_for(1);
  CHECK(redeemed.redeem() == Epsilon{1});
  CHECK_THROWS_WITH(redeemed.redeem(), mentions("already used"));

  Randomness secure;
  auto receipt = receipt_for(1);
  const auto draw = [&] {
    return ReleaseOf<LaplaceSummarizer>::draw(LaplaceSummarizer{}, Bound::shares(1).enforce({}), {},
                                              std::move(receipt), secure);
  };
  CHECK(draw().payload().epsilon == Epsilon{1});
  CHECK_THROWS_WITH(draw(), mentions("already used"));
  CHECK_THROWS_AS(Receipt::issue({}), InputError);
}

TEST_CASE("a release has a fixed width, and decodes only when whole") {
  using LaplaceRelease = Release<LaplacePayload>;
  const auto query = Parties{}.ask(1);
  const auto release = release_from(Scripted{{-max_released_value, 1}}, {"a", "b"}, query);
  auto bytes = release.encode();
  CHECK(bytes.size() == release_from(Scripted{{0, 0}}, {"a", "b"}, query).encode().size());
  CHECK(LaplaceRelease::decode(bytes).payload() == release.payload());
  CHECK(LaplaceRelease::decode(bytes).charge() == release.charge());

  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_AS(LaplaceRelease::decode(ByteView{bytes}.first(size)), InputError);
  }
  bytes.push_back(0);
  CHECK_THROWS_WITH(LaplaceRelease::decode(bytes), mentions("past its end"));
  bytes[8] ^= 1U;
  CHECK_THROWS_WITH(LaplaceRelease::decode(bytes), mentions("discrete Laplace"));
}

TEST_CASE("a release with seeded noise cannot be encoded") {
  const auto release =
      release_from(LaplaceSummarizer{}, {"a"}, Parties{}.ask(1), study::SeededRandomness{1});
  CHECK(release.seeded());
  CHECK_THROWS_WITH(release.encode(), mentions("seeded"));
}
