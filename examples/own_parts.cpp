// Replaces all four components without touching the library.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string_view>
#include <utility>

#include <hxai/hxai.hpp>

namespace {

using namespace hxai;

/// Total load is the sum of its parts, so a part's Shapley value is its excess over its mean.
struct ExcessOverMean {
  static Explanation explain(const Dataset& data) {
    return {data.features.rowwise() - data.features.colwise().mean(), data.target.mean()};
  }
};

/// One label, or after them "no data". It is the true vote with known odds against any other.
struct Vote {
  static constexpr std::string_view law = "randomized response";
  std::int64_t label;
  std::int64_t odds;

  double scale() const { return static_cast<double>(odds); }
  void encode(ByteWriter& writer) const {
    writer.integer(label);
    writer.integer(odds);
  }
  static Vote decode(ByteReader& reader) { return {reader.integer(), reader.integer()}; }
};

/// Votes for a label with a chance equal to its share, then lies at odds of at most e^epsilon.
struct RandomizedResponse {
  using Payload = Vote;

  static Vote summarize(const BoundedVector& shares, Receipt receipt, Randomness& random) {
    const auto labels = shares.steps().size();
    std::size_t vote = 0;
    for (auto ticket = static_cast<std::int64_t>(random.below(grid_steps)); vote < labels; ++vote) {
      ticket -= std::abs(shares.steps()[vote]);
      if (ticket < 0) break;
    }
    if (vote == labels) vote = static_cast<std::size_t>(random.below(labels));

    // Whole odds, rounded down, keep the draw exact and on the safe side.
    const auto odds = static_cast<std::uint64_t>(
        std::clamp(std::exp(receipt.redeem().value()) * (1 - 1e-12), 1.0, 1e9));
    const auto drawn = random.below(labels + odds - 1);
    return {static_cast<std::int64_t>(drawn < labels ? drawn : vote),
            static_cast<std::int64_t>(odds)};
  }
};

/// Answers a fixed number of different queries. A real one would also check who asks, and store its
/// answers durably.
class Quota {
 public:
  Quota(std::size_t queries, Epsilon most) : queries_{queries}, most_{most} {}
  Quota(Quota&&) = default;  // and no copy, which would be a second budget
  Quota& operator=(Quota&&) = default;

  Outcome<Bytes> spend(const Query& query, const Draw& draw) {
    if (!answers_.contains(query.id())) {
      if (answers_.size() == queries_ || query.epsilon() > most_) {
        return Denial{Reason::household_budget, "that is past the quota"};
      }
      answers_[query.id()] = draw(Receipt::issue({query.id(), id_, query.epsilon(), today()}));
    }
    return answers_.at(query.id());
  }

 private:
  std::size_t queries_;
  Epsilon most_;
  PublicKey id_ = SigningKey{}.public_key();
  std::map<Digest, Bytes> answers_;
};

/// Counts votes, undoes the known bias of the lies, and leaves out the homes without data.
class VoteCounter {
 public:
  using Payload = Vote;
  struct Shares {
    Eigen::VectorXd mean;
  };

  VoteCounter(const Categories& categories, const Query& query)
      : cohort_{categories, query},
        sum_{Eigen::VectorXd::Zero(static_cast<Eigen::Index>(cohort_.layout().bound().width()))} {}

  void add(const Release<Vote>& release) {
    const Vote& vote = release.payload();
    if (vote.label < 0 || vote.label >= sum_.size() || vote.odds < 2) {
      throw InputError{"the vote says nothing"};
    }
    if (cohort_.is_earlier(release)) throw InputError{"the vote has no place for \"no data\""};
    cohort_.admit(release);
    sum_[static_cast<Eigen::Index>(vote.label)] +=
        1 + static_cast<double>(sum_.size()) / (vote.scale() - 1);
    sum_.array() -= 1 / (vote.scale() - 1);
  }

  void merge(VoteCounter other) {
    cohort_.merge(other.cohort_);
    sum_ += other.sum_;
  }

  Shares finish() && {
    const Bound& bound = cohort_.layout().bound();
    const auto votes = [&](std::size_t slot) { return sum_[static_cast<Eigen::Index>(slot)]; };
    const double with_data = static_cast<double>(cohort_.size()) - votes(bound.no_data_slot());
    Shares shares{Eigen::VectorXd(bound.size())};
    for (std::size_t label = 0; double& share : shares.mean)
      share = votes(bound.slot(label++)) / with_data;
    return shares;
  }

 private:
  Cohort cohort_;
  Eigen::VectorXd sum_;
};

static_assert(Explainer<ExcessOverMean> && Summarizer<RandomizedResponse> && Accountant<Quota> &&
              Aggregator<VoteCounter>);

}  // namespace

int main() {
  const auto town = study::simulate({.households = 1000, .seed = 1});
  const Querier grid{"grid operator"};
  const auto ica = Dealer{}.approve(grid, {.budget = Epsilon{6}});
  const auto query = grid.ask(ica, Importance{.epsilon = Epsilon{2}});

  VoteCounter zone{town.categories, query};
  for (const auto& home : town.homes) {
    PrivateDataBox box{Readings{town.categories, home.kwh}, ExcessOverMean{}, RandomizedResponse{},
                       Quota{3, Epsilon{2}}};
    if (const auto release = box.answer(query)) zone.add(*release);
  }
  std::cout << "Private shares: " << std::move(zone).finish().mean.transpose() << "\n\n";
  std::cout << study::evaluate<VoteCounter>(town, query, ExcessOverMean{}, RandomizedResponse{},
                                            {.trials = 50});
}
