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
    const auto own = zone_.examined(query_, release, 0);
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

/// The first aggregator and the entity use the verification itself against one household. They get
/// the honest aggregator's check before and after a restart, and send it checks of their own
/// making.
class VerifyingCoalition {
 public:
  explicit VerifyingCoalition(bool key_changes) : key_changes_{key_changes} {}

  /// Whether the checks fit the oven and rule out the sauna.
  bool checks_show_oven(const Eigen::VectorXd& truth) const {
    const auto release = zone_.release(query_, victim_, truth);
    const std::array keys{zone_.verify_key(query_),
                          key_changes_ ? Digest::random() : zone_.verify_key(query_)};
    std::array<Bytes, 2> checks;
    for (std::size_t run = 0; run < 2; ++run) {
      const auto opened = zone_.openers[0].open(honest_with(release).propose().checks);
      checks.at(run) = key_changes_ ? proof_.examine(half_of(release, 1), keys.at(run))->check
                                    : ShareCheck::decode_all(*opened).at(0).check;
    }
    // Less the true bits, a wire holds only its seed, so two keys give wires in proportion.
    const auto fits = [&](const prio3::Vector& guess) {
      std::array<prio3::Vector, 2> wires;
      for (std::size_t run = 0; run < 2; ++run) {
        wires.at(run) = verifier_in(checks.at(run));
        add_to(wires.at(run),
               verifier_in(proof_.examine(shifted(release, guess), keys.at(run))->check));
      }
      const auto& [a, b] = wires;
      for (std::size_t wire = 6; wire + 1 < a.size(); wire += 2) {
        if ((a[2] - a[4]) * (b[2] - b[wire]) != (b[2] - b[4]) * (a[2] - a[wire])) return false;
      }
      return true;
    };
    return fits(bits_of(0)) && !fits(bits_of(1));
  }

  /// Whether it still passes once they take the oven out of their share, which would leave a valid
  /// vector only if the home had one.
  bool passes_without_oven(const Eigen::VectorXd& truth) const {
    const auto release = zone_.release(query_, victim_, truth);
    auto honest = honest_with(release);
    const auto own = zone_.examined(query_, release, 0);
    Bytes check = own.check;
    const auto altered =
        verifier_in(proof_.examine(shifted(release, bits_of(0)), zone_.verify_key(query_))->check);
    std::ranges::copy(encode_vec(altered), check.begin());
    ByteWriter writer;
    ShareCheck{{victim_.public_key(), own.id}, check}.encode(writer);
    honest.verify(Recipient{zone_.pair[1].public_key()}.seal(std::move(writer).take()));
    return honest.refused().empty();
  }

 private:
  ShareAggregator<MemoryLedger> honest_with(const Release<SharesPayload>& release) const {
    const auto restarted = zone_.start(ledger_);
    restarted.enrol("default", victim_.public_key());
    ShareAggregator honest{zone_.categories, query_, restarted};
    honest.add(release);
    return honest;
  }

  SecretShare half_of(const Release<SharesPayload>& release, std::size_t role) const {
    return zone_.pair.at(role).open(release.payload().sealed.at(role), "default");
  }

  /// Of a home that has only that category.
  prio3::Vector bits_of(std::size_t label) const {
    std::vector<std::uint64_t> parts(proof_.vdaf().valid().output_len());
    parts[label] = grid_steps;
    return proof_.vdaf().valid().encode(parts);
  }

  static prio3::Vector verifier_in(ByteView check) {
    return prio3::decode_vec(check.first(check.size() - 64));
  }

  /// Their own share less some bits, with a public share to match.
  SecretShare shifted(const Release<SharesPayload>& release, const prio3::Vector& bits) const {
    SecretShare share = half_of(release, 0);
    const auto input = std::span{share.report}.subspan(64);
    auto meas = prio3::decode_vec(input.first(16 * bits.size()));
    subtract_from(meas, bits);
    std::ranges::copy(encode_vec(meas), input.begin());
    const auto [state, verifier] =
        proof_.vdaf().verify_init(Digest{}.bytes, share.context(), 0, share.nonce.bytes,
                                  ByteView{share.report}.first(64), input);
    std::copy(verifier.end() - 32, verifier.end(), share.report.begin());
    return share;
  }

  bool key_changes_;
  MemoryLedger ledger_;
  SplitZone<> zone_{{}, ledger_};
  SigningKey victim_ = zone_.enrolled();
  Query query_ = zone_.parties.ask(2);
  OutlineProof proof_{Layout{zone_.categories, query_}.bound().outline()};
};

template <class Event>
double audited_loss_of(const Event& event) {
  constexpr int draws = 100;
  std::array<int, 2> hits{};
  for (int draw = 0; draw < draws; ++draw) {
    hits[0] += event(values({1, 0})) ? 1 : 0;
    hits[1] += event(values({0, 1})) ? 1 : 0;
  }
  return loss_lower_bound(hits[0], hits[1], draws);
}

}  // namespace

// The noise is the system's. Either check fails by chance with a probability under 1e-6.
TEST_CASE("one aggregator and the entity together learn no more than epsilon", "[slow]") {
  const double loss = Coalition{false}.audited_loss(1500);
  CAPTURE(loss);
  CHECK(loss <= 2);
  CHECK(loss > 0.5);
}

TEST_CASE("the audit catches an aggregator that answers again after a restart", "[slow]") {
  CHECK(Coalition{true}.audited_loss(1500) > 2);
}

// Each event has a chance of 0 or 1, but for 2^-100.
TEST_CASE("verifying shows a dishonest aggregator nothing") {
  const VerifyingCoalition coalition{false};
  CHECK(audited_loss_of([&](const auto& truth) { return coalition.checks_show_oven(truth); }) <= 0);
  CHECK(audited_loss_of([&](const auto& truth) { return coalition.passes_without_oven(truth); }) <=
        0);
}

TEST_CASE("the audit catches an aggregator that verifies a share under a second key") {
  const VerifyingCoalition coalition{true};
  CHECK(audited_loss_of([&](const auto& truth) { return coalition.checks_show_oven(truth); }) > 2);
}
