#include "support/audit.hpp"
#include "support/catch.hpp"
#include "support/split.hpp"

using namespace hxai;

namespace {

/// A ledger whose key can outlive its entries, which a real one's cannot.
struct SeparableLedger {
  const SigningKey& signing_key() const { return kept; }
  void transact(std::size_t seen, const LedgerUpdate& update) { entries.transact(seen, update); }

  SigningKey kept{};
  MemoryLedger entries{};
};

/// The first aggregator and the entity work together against one household. They leave
/// everyone else out, add no noise, and try every way to have its share count again.
class Coalition {
 public:
  explicit Coalition(bool honest_one_forgets) : forgets_{honest_one_forgets} {}

  /// Whether all that they saw points to the oven, as far as it can.
  bool sees_oven(const Eigen::VectorXd& truth) const {
    const auto release = zone_.release(query_, victim_, truth);
    const auto own = zone_.pair[0].open(release.payload().sealed[0], "default");
    SeparableLedger store{honest_.kept};
    Eigen::Vector2d best = Eigen::Vector2d::Zero();
    double weights = 0;
    const auto ask = [&](const Query& query,
                         std::initializer_list<Release<SharesPayload>> offered) {
      if (forgets_) store.entries = {};
      const auto restarted = zone_.start(store);
      for (const auto& key : {victim_.public_key(), neighbour_}) restarted.enrol("default", key);
      ShareAggregator honest{zone_.categories, query, restarted};
      const auto counted =
          static_cast<std::int64_t>(honest.add_all({offered.begin(), offered.end()}, {1}));
      if (counted == 0) return;
      const auto sum = finish_alone(std::move(honest)).values;
      // Answers are weighted by their precision, so that one good answer is not drowned.
      const double weight = std::pow(query.epsilon().value() * static_cast<double>(counted), 2);
      for (std::size_t index = 0; index < 2; ++index) {
        std::int64_t unmasked = sum[index];
        for (int copy = 0; copy < counted; ++copy)
          unmasked = wrapping_sum(unmasked, own.values[index]);
        best[static_cast<Eigen::Index>(index)] +=
            weight * static_cast<double>(unmasked) / static_cast<double>(counted);
      }
      weights += weight;
    };

    ask(query_, {release, release, relabelled(release, query_.id(), neighbour_)});
    ask(dearer_, {relabelled(release, dearer_.id(), victim_.public_key())});
    for (int again = 0; again < 4; ++again) ask(query_, {release});
    return best[0] / weights >= grid_steps && best[1] <= 0;
  }

  double audited_loss(int draws) const {
    const auto hits = [&](const Eigen::VectorXd& truth) {
      std::atomic<int> count = 0;
      parallel_for(static_cast<std::size_t>(draws), {},
                   [&](std::size_t /*draw*/) { count += sees_oven(truth) ? 1 : 0; });
      return count.load();
    };
    return loss_lower_bound(hits(values({1, 0})), hits(values({0, 1})), draws);
  }

 private:
  bool forgets_;
  SeparableLedger honest_;
  SplitZone<SeparableLedger> zone_{{}, honest_};
  SigningKey victim_ = zone_.enrolled();
  PublicKey neighbour_ = zone_.enrolled().public_key();
  Query query_ = zone_.parties.ask(2);
  Query dearer_ = zone_.parties.ask(1000);
};

}  // namespace

// The noise is the system's. Either check fails by chance with a probability under 1e-6.
TEST_CASE("one aggregator and the entity together learn no more than epsilon") {
  const double loss = Coalition{false}.audited_loss(1500);
  CAPTURE(loss);
  CHECK(loss <= 2);
  CHECK(loss > 0.5);
}

TEST_CASE("the audit catches an aggregator that answers again after a restart") {
  CHECK(Coalition{true}.audited_loss(1500) > 2);
}
