#include <chrono>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <hxai/accountant/ica_accountant.hpp>
#include <hxai/core/iana.hpp>
#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/box.hpp>
#include <hxai/json/query.hpp>

#include "support/catch.hpp"
#include "support/parties.hpp"
#include "support/times.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

/// A home in service for 2013, under an agreement that its terms describe.
struct YearInService {
  explicit YearInService(Terms terms) : parties{std::move(terms)} { box.accept(parties.agreement); }

  /// Whatever is offered in place of a denied query is asked too.
  std::optional<Reason> denial_of(const Question& question, Scope scope) {
    const auto outcome = box.answer(parties.ask(question, std::move(scope)));
    if (outcome) return std::nullopt;
    if (const auto& other = outcome.denial().alternative)
      CHECK(box.answer(parties.grid.sign(*other)));
    return outcome.denial().reason;
  }

  Period year{"2013-01-01", "2013-12-31"};
  Parties parties;
  PrivateDataBox<TreeShap, LaplaceSummarizer, IcaAccountant<MemoryLedger>> box{
      Readings{{"heating", "other"}, Eigen::MatrixXd::Ones(48, 2), {utc("2013-01-01", 0)}},
      TreeShap{}, LaplaceSummarizer{},
      IcaAccountant{HouseholdPolicy{.budget = Epsilon{100}, .service = year}, MemoryLedger{}}};
};

Peak peak_in(std::vector<Hours::Span> spans) {
  return {.epsilon = Epsilon{1}, .hours = Hours{std::move(spans)}};
}

}  // namespace

TEST_CASE("chosen hours are as fine as their shortest run and the days that they fill") {
  YearInService home{{.budget = Epsilon{100}, .finest = {3h, std::chrono::days{2}}}};
  const auto denial_of = [&](std::vector<Hours::Span> spans) {
    return home.denial_of(peak_in(std::move(spans)), {.period = home.year});
  };
  CHECK_FALSE(denial_of({run_of("2013-01-20", 17, 3), run_of("2013-03-11", 18, 4)}));
  CHECK_FALSE(denial_of({run_of("2013-01-01", 0, 8760)}));
  CHECK(denial_of({run_of("2013-01-20", 17, 3), run_of("2013-03-11", 18, 1)}) == Reason::too_fine);
  CHECK(denial_of({run_of("2013-01-20", 0, 24)}) == Reason::too_fine);
  // Neither a few hours on other days nor hours that a tariff blanks make one day count as more.
  CHECK(denial_of({run_of("2013-01-20", 0, 24), run_of("2013-02-01", 23, 3)}) == Reason::too_fine);
  const Peak padded = peak_in({run_of("2013-01-20", 17, 4), run_of("2013-02-01", 2, 4)});
  CHECK(home.denial_of(padded,
                       {.period = home.year, .model = Cost{Tariff{0, {{evening_peak(), 1}}}}}) ==
        Reason::too_fine);
  CHECK_THROWS_WITH(home.denial_of(padded, {.period = home.year, .model = Forecast{}}),
                    mentions("no chosen hours"));
  // All but one hour, or all but one day, tells of just that.
  CHECK(denial_of({run_of("2013-01-01", 0, 100), run_of("2013-01-01", 101, 8659)}) ==
        Reason::too_fine);
  CHECK(denial_of({run_of("2013-01-02", 0, 8736)}) == Reason::too_fine);
  CHECK_THROWS_WITH(denial_of({run_of("2014-01-01", 0, 72)}), mentions("must lie in the period"));
}

TEST_CASE("one chosen hour passes the default terms, but not on another clock") {
  YearInService home{{.budget = Epsilon{100}}};
  CHECK_FALSE(home.denial_of(peak_in({run_of("2013-07-01", 17, 1)}), {.period = home.year}));
  const Peak summer_time{
      .epsilon = Epsilon{1},
      .hours = Hours{{run_of("2013-07-01", 17, 1)}, iana_time_zone("Europe/London")}};
  CHECK(home.denial_of(summer_time, {.period = home.year}) == Reason::out_of_scope);
}

TEST_CASE("a reference must be in service, long enough, and not single out days") {
  YearInService home{{.budget = Epsilon{100}, .finest = {1h, std::chrono::days{7}}}};
  const auto denial_of = [&](const char* from, const char* to) {
    return home.denial_of(Drivers{Epsilon{1}}, {.period = Period{"2013-02-01", "2013-02-28"},
                                                .reference = Period{from, to}});
  };
  CHECK_FALSE(denial_of("2013-01-01", "2013-12-31"));
  CHECK(denial_of("2012-12-31", "2013-12-31") == Reason::outside_service_period);
  CHECK(denial_of("2013-06-01", "2013-06-01") == Reason::too_fine);
  CHECK(denial_of("2013-02-01", "2013-02-27") == Reason::too_fine);
}

TEST_CASE("the causes of one category are a specific query, which the terms must cover") {
  YearInService home{{.budget = Epsilon{100},
                      .categories = {"heating"},
                      .allowances = {{QueryClass::general, 1h, Epsilon{1}},
                                     {QueryClass::specific, 1h, Epsilon{2}}}}};
  const auto denial_of = [&](const char* category, double epsilon) {
    return home.denial_of(Drivers{Epsilon{epsilon}},
                          {.period = home.year, .model = Causes{category}});
  };
  CHECK_FALSE(denial_of("", 1));
  CHECK_FALSE(denial_of("heating", 2));
  CHECK(denial_of("", 2) == Reason::epsilon_too_high);
  CHECK(denial_of("other", 1) == Reason::out_of_scope);
  CHECK_THROWS_WITH(home.parties.ask(Appliance{Epsilon{1}, "heating"}, {.model = Causes{}}),
                    mentions("no categories"));
}

TEST_CASE("hours, reference, threshold and category are all part of a query's identity") {
  const Parties parties;
  const Period year{"2013-01-01", "2013-12-31"};
  const Hours hours{{run_of("2013-01-20", 17, 3)}};
  const Epsilon one{1};
  std::set<Digest> ids;
  for (const Question& question : std::vector<Question>{
           Peak{one}, Peak{.epsilon = one, .hours = hours}, Drivers{.epsilon = one, .hours = hours},
           Prevalence{one}, Prevalence{.epsilon = one, .threshold = 0.05},
           Prevalence{.epsilon = one, .threshold = 0.05, .direction = Direction::down}}) {
    for (const Scope& scope :
         {Scope{.period = year},
          Scope{.period = year, .reference = Period{"2012-01-01", "2012-12-31"}},
          Scope{.period = year, .model = Causes{}},
          Scope{.period = year, .model = Causes{"heating"}},
          Scope{.period = year, .model = Causes{.price = false}}}) {
      const Query query = parties.ask(question, scope);
      CHECK(Json(query).get<Query>().digest() == query.digest());
      ids.insert(query.id());
    }
  }
  CHECK(ids.size() == 30);
  CHECK(ids.contains(parties.ask(Peak{one}, {.period = year, .reference = year}).id()));
}
