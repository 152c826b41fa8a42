#include <algorithm>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include <hxai/pilot/series.hpp>
#include <hxai/pilot/state_folder.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/series.hpp"

using namespace hxai;

namespace {

/// Homes whose oven draws 0.012 kW more each evening, asked daily with so little noise that an
/// error of 0.04 has a chance under 1e-9.
struct Monitored {
  explicit Monitored(std::size_t homes = 30) {
    Eigen::MatrixXd kwh = Eigen::MatrixXd::Zero(Eigen::Index{24} * 20, 2);
    for (Eigen::Index day = 0; day < 20; ++day)
      kwh.block(24 * day + 17, 0, 4, 1).setConstant(0.012 * static_cast<double>(day + 20));
    while (zone.size() < homes) {
      zone.members.push_back({concat(zone.size()),
                              {.budget = Epsilon{1500}, .service = zone.period, .delta = 1e-7},
                              [kwh](const auto& /*days*/, auto& /*notes*/) {
                                return Readings{{"oven", "sauna"}, kwh};
                              }});
    }
  }

  pilot::StateFolder state() const {
    meter::Notes notes;
    return pilot::StateFolder::prepare(folder / "state", zone, notes, {.root = std::nullopt});
  }

  /// As if only so many days had ended.
  pilot::SeriesAnswer run(int ended) const {
    const auto kept = state();
    const auto wait =
        zone.time_zone.day(system_now()) - zone.period.from() - std::chrono::days{ended};
    Scope scope = zone.scope();
    scope.trust = trust;
    return pilot::ask_every({Every::day, delta, wait}, zone, kept,
                            kept.entity().ask(question, scope), options);
  }

  Accounts accounts(const std::string& id) const {
    auto ledger = state().ledger(id);
    return accounts_of(ledger);
  }

  Scratch folder;
  pilot::Zone zone{"default", {"oven", "sauna"}, first_days(20), {}, 1, {}};
  Drivers question{Epsilon{1000}};
  Trust trust = Trust::split;
  std::optional<double> delta;
  pilot::AskOptions options;
};

}  // namespace

TEST_CASE_METHOD(Monitored,
                 "run again, a series answers what has ended since and repeats the rest free") {
  options.size_cap = GENERATE(false, true);
  question.cap = 0.75;  // which sizing never chooses
  zone.members[0].policy.service = Period{"2001-01-11", "2001-01-20"};
  CHECK(run(0).progress.refusal->reason == Reason::period_not_ended);

  const auto first = run(5);
  CHECK((first.progress.fresh == 5 && first.tally.charged == 29 &&
         first.tally.most_cost == Epsilon{1000}));
  // Sizing gives 0.25, or more once in 200 runs. Under 1 in 2,000, it is enough to hide the trend.
  const double cap = first.progress.answers[0].query.question().cap;
  CHECK((cap >= 0.25 && (cap != question.cap) == options.size_cap));
  CHECK(run(5).progress.fresh == 0);

  // The lost history fills again, and the cap changes for the days that are left.
  std::filesystem::remove(folder / "state" / "history.sqlite");
  CHECK(Json(run(5).progress.answers) == Json(first.progress.answers));
  options.size_cap = false;
  question.cap = 0.5;
  std::filesystem::remove(folder / "state" / "history.sqlite");
  CHECK(run(5).progress.answers.at(4).steps == first.progress.answers[4].steps);
  const auto last = run(25);
  CHECK((last.progress.fresh == 15 && last.tally.charged == 1 && last.tally.prepaid == 29 &&
         last.progress.is_up_to_date()));
  for (std::size_t day = 0; const auto& answer : last.progress.answers) {
    CHECK(answer.households == (day < 10 ? 29U : 30U));
    const double margin = 0.04 * std::max(1.0, answer.query.question().cap);
    CHECK_THAT(answer["oven"].mean, WithinAbs(0.01 * static_cast<double>(day++ + 20), margin));
  }
  CHECK(trend_of(last.progress.answers)->rises(0));
  CHECK((accounts("0").spent() == Epsilon{1000} && accounts("1").spent() == Epsilon{1000}));

  for (const Period& moved : {first_days(19), Period{"2001-01-02", "2001-01-20"}}) {
    zone.period = moved;
    CHECK_THAT(run(25).progress.refusal->message,
               mentions("was bought for 2001-01-01 to 2001-01-20"));
  }
}

TEST_CASE("a pilot's series has Gaussian noise where homes allow a delta, and stays as it began") {
  Monitored street{3};
  street.question.epsilon = Epsilon{2};
  street.trust = GENERATE(Trust::local, Trust::split);
  const double allowed = GENERATE(0.0, 1e-7);
  for (auto& member : street.zone.members) member.policy.delta = allowed;
  if (allowed == 0) {
    street.delta = 1e-8;
    CHECK(street.run(2).tally.denials.by_reason.at(Reason::delta_budget).first == 3);
    street.delta.reset();
  }
  const auto begun = street.run(2);
  CHECK(begun.progress.answers.at(0).mechanism == (allowed > 0 ? "gaussian" : "laplace"));
  CHECK(join(begun.notes).starts_with("the series has Laplace noise") == (allowed == 0));

  for (auto& member : street.zone.members) {
    auto ledger = street.state().ledger(member.id);
    set_budget(ledger, member.policy.budget, member.policy.delta = 1e-7 - allowed);
  }
  CHECK(street.run(4).tally.prepaid == 3);
  street.delta = 0;
  CHECK(street.run(4).progress.refusal.has_value() == (allowed > 0));
  CHECK((street.accounts("0").spent() == Epsilon{2} &&
         street.accounts("0").delta_spent() == (allowed > 0 ? 1e-8 : 0)));
}

TEST_CASE("a fault in one home's readings stops a series before anyone pays") {
  Monitored street{3};
  street.zone.members[2].load = [](const auto& /*days*/, auto& /*notes*/) -> Readings {
    throw InputError{"line 3 is cut short"};
  };
  CHECK_THROWS_AS(street.run(20), InputError);
  CHECK(street.accounts("0").spent() == Epsilon{});
}
