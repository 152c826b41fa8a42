#include <chrono>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include <hxai/agreement/agreement_text.hpp>
#include <hxai/net/dealer_node.hpp>

#include "../options.hpp"
#include "../terminal.hpp"
#include "common.hpp"

namespace cli {
namespace {

using namespace hxai;

struct TermsOptions {
  std::string budget;
  std::string purpose = Terms{}.purpose;
  std::vector<std::string> aggregators;
  std::vector<std::string> trusts;
  std::vector<std::string> kinds;
  std::vector<std::string> models;
  std::vector<std::string> categories;
  std::optional<std::string> most_epsilon;
  std::optional<std::string> until;
  std::string finest = "1h";
  std::size_t min_cohort = 10;
  std::string delta = "0";
  std::uint32_t most_answers = max_series_answers;

  void declare(CLI::App& command) {
    command.add_option("--budget", budget, "The most that one household pays under it")
        ->required()
        ->type_name("E");
    command.add_option("--aggregator", aggregators, "One for local trust, and a second for split")
        ->required()
        ->type_name("KEY");
    command.add_option("--purpose", purpose, "Why the entity asks");
    command.add_option("--trust", trusts, "Trust models (default: all that its aggregators allow)")
        ->delimiter(',');
    command.add_option("--query", kinds, "Kinds of query (default: all)")
        ->delimiter(',')
        ->type_name("KIND");
    command.add_option("--model", models, "Household models (default: all)")
        ->delimiter(',')
        ->type_name("NAME");
    command.add_option("--category", categories, "One that a query may name (default: all)")
        ->type_name("NAME");
    command
        .add_option("--most-epsilon", most_epsilon,
                    "For one query (default: a third of the budget)")
        ->type_name("E");
    command
        .add_option("--delta", delta,
                    "A second budget, such as 1e-7, which long series need (default 0)")
        ->type_name("D");
    command
        .add_option("--most-answers", most_answers, "In one series; 1 allows none (default 10000)")
        ->transform(whole_number(1, max_series_answers))
        ->type_name("N");
    command.add_option("--finest", finest, "The shortest window or step (default 1h)");
    command
        .add_option("--min-cohort", min_cohort, "The fewest households in an answer (default 10)")
        ->transform(whole_number(1, net::max_roster))
        ->type_name("N");
    command.add_option("--until", until, "Its last day (default: a year from now)")
        ->type_name("YYYY-MM-DD");
  }

  Terms terms() const {
    const Day start{today().time_since_epoch()};
    Terms terms{
        .budget = Epsilon::parse(budget),
        .purpose = purpose,
        .categories = categories,
        .finest = {parse_minutes(finest)},
        .validity = Period{start, until ? parse_day(*until) : start + std::chrono::days{365}},
        .aggregators = parse_keys("--aggregator", aggregators),
        .min_cohort = min_cohort,
        .delta = parse_delta(delta),
        .most_answers = most_answers};
    if (aggregators.size() == 2) terms.trusts.push_back(Trust::split);
    if (!trusts.empty()) terms.trusts = Json(trusts).get<std::vector<Trust>>();
    for (const auto& kind : kinds) Catalogue{}.usual<Question>("query", kind);
    for (const auto& model : models) Catalogue{}.usual<Model>("model", model);
    if (!kinds.empty()) terms.kinds = kinds;
    if (!models.empty()) terms.models = models;
    terms.allowances =
        even_allowances(terms.budget, terms.finest,
                        most_epsilon ? std::optional{Epsilon::parse(*most_epsilon)} : std::nullopt);
    return terms;
  }
};

class DealerCommand : public PartyCommand {
 public:
  explicit DealerCommand(CLI::App& command) : PartyCommand{command, net::Role::dealer} {
    auto& enrolling = for_zone(add("enrol", "Enrol boxes in the zone", [this] { return enrol(); }));
    enrolling.add_option("keys", keys_, "The boxes' public keys")->required()->type_name("KEY");
    enrolling.add_flag("--remove", remove_, "Take them out instead");
    enrolling.add_flag("--new-roster", is_new_roster_, "Take all others out")->excludes("--remove");

    auto& approving =
        for_zone(add("approve", "Sign an agreement, and print it", [this] { return approve(); }));
    approving.add_option("--entity", entity_, "The entity's public key")
        ->required()
        ->type_name("KEY");
    approving.add_option("--name", name_, "What households see it called")->required();
    terms_.declare(approving);

    for_zone(add("revoke", "End an agreement for good", [this] { return revoke(); }))
        .add_option("id", id_, "The start of its id")
        ->required();
    for_zone(add("list", "Show the roster's size, boxes that were left out, and the agreements",
                 [this] { return list(); }));
    broker_.declare(for_zone(add_main([this] { return serve(node(), broker_); })));
  }

 private:
  CLI::App& for_zone(CLI::App& action) {
    action.add_option("--zone", zone_, "The zone's name, as in its zone file")
        ->required()
        ->type_name("NAME");
    return action;
  }

  net::DealerNode<SqliteLedger> node() const {
    auto kept = store();
    const net::Network network{kept.public_key(), zone_};
    return {{network, log_line}, std::move(kept)};
  }

  static int signed_that(const std::string& what) {
    print_notes({what + "; a running hxai dealer announces it"});
    return exit_answered;
  }

  int enrol() const {
    const auto keys = parse_keys("key", keys_);
    if (is_new_roster_) node().start_roster();
    const auto roster = remove_ ? node().enrol({}, keys) : node().enrol(keys);
    return signed_that("the roster has " + counted(roster.households.size(), "household"));
  }

  int approve() const {
    const Agreement agreement =
        node().approve({name_, parse_key("--entity", entity_)}, terms_.terms());
    std::cout << pretty(agreement) << '\n';
    return signed_that("signed agreement " + agreement.id().hex().substr(0, 16));
  }

  int revoke() const {
    auto dealer = node();
    dealer.revoke(net::pick(dealer.agreements(), id_));
    return signed_that("revoked agreement " + id_);
  }

  int list() const {
    const auto dealer = node();
    std::cout << counted(dealer.roster().households.size(), "household") << " enrolled.\n";
    for (const auto& [aggregator, refusals] : dealer.refusals()) {
      std::cout << "\nAggregator " << aggregator.hex().substr(0, 16)
                << " says that these sent an impossible answer, or one with no valid proof:\n"
                << refusals;
    }
    for (const auto& agreement : dealer.agreements()) {
      std::cout << '\n' << agreement << (dealer.has_revoked(agreement) ? "It is revoked.\n" : "");
    }
    return exit_answered;
  }

  std::string zone_;
  std::vector<std::string> keys_;
  bool remove_ = false;
  bool is_new_roster_ = false;
  std::string entity_;
  std::string name_;
  TermsOptions terms_;
  std::string id_;
  BrokerOptions broker_;
};

}  // namespace

Run dealer_command(CLI::App& command) { return party_command<DealerCommand>(command); }

}  // namespace cli
