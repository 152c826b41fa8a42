// Every platform asks, and every platform answers, through files in one folder. tests/platforms/run
// takes each step on all of them before the next.
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include <hxai/accountant/ica_accountant.hpp>
#include <hxai/agreement/dealer.hpp>
#include <hxai/agreement/querier.hpp>
#include <hxai/explain/linear_shap.hpp>
#include <hxai/history/store.hpp>
#include <hxai/household/box.hpp>
#include <hxai/household/wiring.hpp>
#include <hxai/json/agreement.hpp>
#include <hxai/json/query.hpp>
#include <hxai/ledger/sqlite_ledger.hpp>
#include <hxai/meter/durable_recorder.hpp>
#include <hxai/net/envelope.hpp>
#include <hxai/zone/split_aggregator.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace hxai;

namespace {

/// What one platform has written.
struct Platform {
  std::filesystem::path folder;

  static Platform own() {
    const char* folder = std::getenv("HXAI_PLATFORM_DIR");  // NOLINT(concurrency-mt-unsafe)
    REQUIRE(folder != nullptr);
    return {folder};
  }

  static std::vector<Platform> all() {
    std::vector<Platform> found;
    for (const auto& entry : std::filesystem::directory_iterator{own().folder.parent_path()})
      found.push_back({entry.path()});
    REQUIRE(found.size() > 1);
    return found;
  }

  static Categories categories() { return {"oven", "fridge"}; }
  static Period day() { return {"2024-03-01", "2024-03-01"}; }

  meter::Store store() const {
    return {folder / "readings",
            {{"oven", meter::Unit::watt, meter::Kind::held},
             {"fridge", meter::Unit::watt, meter::Kind::held}}};
  }
  SqliteLedger ledger(const std::string& party) const { return SqliteLedger::open(folder / party); }
  Json asked() const { return Json::parse(read_file(folder / "asked.json", 1 << 20)); }
  Agreement agreement() const { return asked()["agreement"].get<Agreement>(); }
  std::vector<Query> queries() const { return asked()["queries"].get<std::vector<Query>>(); }

  std::filesystem::path message_file(const Platform& home, const Query& query) const {
    return folder / concat(home.folder.filename().string(), '-', query.id().hex());
  }

  Bytes release_from(const Platform& home, const Query& query) const {
    const std::string text = read_file(message_file(home, query), 1 << 20);
    const Bytes message(text.begin(), text.end());
    return net::Envelope{message}.open(Opener{ledger("first").signing_key()});
  }

  /// The release of a home that has this platform's readings.
  Bytes answer(const Query& query, const SqliteLedger& home) const {
    const auto with = [&](auto summarizer) {
      meter::Notes notes;
      const Wiring wiring{{{"oven", "oven"}, {"fridge", "fridge"}}};
      const HouseholdPolicy policy{.budget = Epsilon::largest(),
                                   .service = day(),
                                   .dealers = {agreement().dealer()},
                                   .aggregators = agreement().terms().aggregators,
                                   .delta = 0.01};
      PrivateDataBox box{readings_from(store().series(), wiring, categories(), {}, notes),
                         LinearShap{}, std::move(summarizer), IcaAccountant{policy, home}};
      box.accept(agreement());
      const auto release = box.answer(query);
      if (!release) FAIL(release.denial());
      return release->encode();
    };
    return query.scope().trust == Trust::split ? with(SplitSummarizer{}) : with(LocalSummarizer{});
  }
};

/// The oven draws 2 kW for half of the evening. The margin is over eight deviations of the noise.
void check_evening(const ZoneEstimate& estimate) {
  CHECK(estimate.households == Platform::all().size());
  CHECK(estimate.refused == 0);
  CHECK_THAT(estimate["oven"].mean, WithinAbs(1, 0.35));
  CHECK_THAT(estimate["fridge"].mean, WithinAbs(0.5, 0.35));
}

}  // namespace

TEST_CASE("a platform records readings, and signs queries", "[.ask]") {
  const Platform own = Platform::own();
  std::filesystem::create_directories(own.folder);
  meter::DurableRecorder recorder{own.store()};
  for (int hour = 0; hour <= 24; ++hour) {
    const auto time = as_date(Platform::day().from()) + std::chrono::hours{hour};
    recorder.add("oven", time, hour == 18 || hour == 19 ? 2000 : 0);
    recorder.add("fridge", time, 500);
  }

  const auto key_of_new = [&](const char* party) {
    return SqliteLedger::create(own.folder / party).signing_key().public_key();
  };
  key_of_new("home");
  const Querier grid{"Nettselskap på Østlandet"};
  const auto agreement =
      Dealer{}.approve(grid, {.budget = Epsilon{3000},
                              .trusts = {Trust::local, Trust::split},
                              .aggregators = {key_of_new("first"), key_of_new("second")},
                              .delta = 1e-7});
  const Peak peak{.epsilon = Epsilon{999.7}, .cap = 1.7};
  const Scope split{.period = Platform::day(), .trust = Trust::split};
  Scope gaussian = split;
  gaussian.mechanism = GaussianMechanism{};
  const std::vector queries{grid.ask(agreement, peak, {.period = Platform::day()}),
                            grid.ask(agreement, peak, split),
                            grid.ask_every(Every::day, agreement, peak, gaussian).front()};
  CHECK(std::ofstream{own.folder / "asked.json"}
        << Json{{"agreement", agreement}, {"queries", queries}});
}

TEST_CASE("a platform's box answers every platform, from the readings that it stored",
          "[.answer]") {
  const Platform own = Platform::own();
  const SqliteLedger home = own.ledger("home");
  for (const Platform& asker : Platform::all()) {
    for (const Query& query : asker.queries()) {
      const net::Heading heading{net::Kind::release,
                                 {},
                                 home.signing_key().public_key(),
                                 asker.agreement().terms().aggregators.front(),
                                 query.id(),
                                 system_now()};
      const Bytes message =
          net::Envelope::encode(heading, asker.answer(query, home), home.signing_key());
      CHECK(std::ofstream{asker.message_file(own, query), std::ios::binary}
            << std::string(message.begin(), message.end()));
    }
  }
}

TEST_CASE("a platform verifies and combines every platform's releases", "[.combine]") {
  const Platform own = Platform::own();
  const AggregatorParty first{own.ledger("first")};
  const AggregatorParty second{own.ledger("second")};
  for (const auto& party : {first, second}) party.accept(own.agreement());
  for (const Query& query : own.queries()) {
    const auto keep = [&](auto zone) {
      for (const Platform& home : Platform::all())
        zone.add(Release<typename decltype(zone)::Payload>::decode(own.release_from(home, query),
                                                                   query.scope().mechanism));
      const ZoneEstimate estimate = std::move(zone).finish();
      check_evening(estimate);
      History::in(own.folder).add(Platform::categories(), {estimate});
    };
    if (query.scope().trust == Trust::local) {
      keep(ZonalAggregator{Platform::categories(), query});
      continue;
    }
    SplitAggregator zone{Platform::categories(), query, first, second};
    for (const Platform& home : Platform::all())
      zone.enrol(home.ledger("home").signing_key().public_key());
    keep(std::move(zone));
  }
}

TEST_CASE("a platform opens every platform's ledger and history, and repeats its answers free",
          "[.reopen]") {
  const auto platforms = Platform::all();
  for (const Platform& other : platforms) {
    const Scratch scratch;
    std::filesystem::copy(other.folder / "home", scratch / "home");
    auto home = SqliteLedger::open(scratch / "home");
    for (const Platform& asker : platforms) {
      for (const Query& query : asker.queries())
        CHECK(asker.answer(query, home) == asker.release_from(other, query));
    }
    CHECK(accounts_of(home).spent().millionths() == 3 * 999'700'000LL * std::ssize(platforms));

    const auto kept = History::in(other.folder).estimates();
    CHECK(kept.size() == 3);
    for (const ZoneEstimate& estimate : kept) check_evening(estimate);
  }
}
