#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include <hxai/agreement/agreement_text.hpp>
#include <hxai/explain/tree_shap.hpp>
#include <hxai/net/box_node.hpp>
#include <hxai/net/home_recorder.hpp>
#include <hxai/pilot/state.hpp>

#include "../options.hpp"
#include "../output_file.hpp"
#include "../terminal.hpp"
#include "common.hpp"

namespace cli {
namespace {

using namespace hxai;

class BoxCommand : public PartyCommand {
 public:
  explicit BoxCommand(CLI::App& command) : PartyCommand{command, net::Role::box} {
    auto& running = add_main([this] { return answer(); });
    source_.declare(running);
    network_.declare_with_dealer(running);
    declare_id(running);
    running
        .add_option("--trust-aggregator", trusted_, "Split trust needs one of its two among these")
        ->type_name("KEY");
    running
        .add_option("--work-time", work_time_,
                    "Seconds from a query to its answer, whatever the work takes (default 10)")
        ->transform(whole_number(1, 86'400))
        ->type_name("S");

    running
        .add_option("--work-memory", work_megabytes_,
                    "The most that the work may take (default 1024)")
        ->transform(whole_number(16, SIZE_MAX >> 21))
        ->type_name("MB");
    add("offers", "Show the agreements that the running box has heard of",
        [this] { return offers(); });
    add("accept", "Consent to one of them", [this] { return accept(); })
        .add_option("id", offer_, "The start of its id")
        ->required();
    add("withdraw", "Give nothing more under one that was accepted", [this] { return withdraw(); })
        .add_option("id", offer_, "The start of its id")
        ->required();
    auto& checking = add("check", "Read the meter files strictly, and name the first fault",
                         [this] { return check(); });
    checking.get_option("--state")->required(false)->description("Not needed");
    source_.declare(checking);
    declare_id(checking);
  }

 private:
  void declare_id(CLI::App& action) {
    action.add_option("--id", id_, "The household, if the zone has more than one")->type_name("ID");
  }

  const pilot::Member& member_of(const pilot::Zone& zone) const {
    if (!id_ && zone.size() > 1)
      throw InputError{"the zone has several households, so name one with --id"};
    return id_ ? zone.member(*id_) : zone.members.front();
  }

  int check() const {
    const pilot::Zone zone = source_.zone(pilot::Reader::owner);
    meter::Notes notes;
    const Period days =
        pilot::check_service(member_of(zone), zone.time_zone.day(system_now()), notes);
    print_notes(notes);
    std::cout << "The readings have no fault from " << to_string(days) << ".\n";
    return exit_answered;
  }

  int answer() const {
    const pilot::Zone zone = source_.zone(pilot::Reader::box);
    const pilot::Member& member = member_of(zone);
    net::BoxOptions options{member.policy, std::chrono::seconds{work_time_}};
    options.work_bytes = work_megabytes_ << 20;
    options.policy.aggregators = parse_keys("--trust-aggregator", trusted_);
    const auto surroundings = network_.surroundings(zone.name);

    auto kept = store();
    if (net::offers_to(kept).empty()) {
      log_line(
          "no agreement has reached this box yet; if none comes, check the zone's name and "
          "--dealer");
    }
    meter::Notes changes;
    pilot::follow_budget(member, kept.ledger, changes);
    for (const auto& change : changes) log_line(change);
    const auto notes = std::filesystem::path{folder()} / "notes.txt";
    OutputFile{notes}.write("", /*for_owner_only=*/true, std::ios::app);
    options.notes = [notes](const std::string& note) {
      std::ofstream{notes, std::ios::app}
          << format_instant(system_now()) + ' ' + printable(note) + '\n';
    };
    stop_on_signals();
    std::optional<net::HomeRecorder> live;
    if (member.feed) {
      member.feed->check_apart_from(net::Broker::parse(network_.address));
      live.emplace(*member.feed, options.notes);
    }
    auto readings = net::ReadingsSource::in_files(zone.categories, zone.time_zone, member.load);
    return serve(net::BoxNode{surroundings, std::move(kept), std::move(readings), TreeShap{},
                              std::move(options)},
                 network_);
  }

  int offers() const {
    auto kept = store();
    const Accounts accounts = accounts_of(kept.ledger);
    const auto all = net::offers_to(kept);
    if (all.empty())
      print_notes({"no agreement has been offered; a box hears of them while it runs"});
    for (const auto& offer : all)
      std::cout << offer << "It is " << net::standing_of(offer, accounts) << ".\n\n";
    return exit_answered;
  }

  int accept() const {
    const auto kept = store();
    const Agreement offer = net::pick(net::offers_to(kept), offer_);
    net::accept(kept, offer);
    std::cout << offer << "It is accepted.\n";
    return exit_answered;
  }

  int withdraw() const {
    const auto kept = store();
    const Agreement offer = net::pick(net::offers_to(kept), offer_);
    net::withdraw(kept, offer);
    std::cout << offer << "It is withdrawn from; hxai box accept takes that back.\n";
    return exit_answered;
  }

  ZoneOptions source_;
  NetworkOptions network_;
  std::optional<std::string> id_;
  std::vector<std::string> trusted_;
  std::chrono::seconds::rep work_time_ = net::BoxOptions{}.work_time.count();
  std::size_t work_megabytes_ = *net::BoxOptions{}.work_bytes >> 20;
  std::string offer_;
};

}  // namespace

Run box_command(CLI::App& command) { return party_command<BoxCommand>(command); }

}  // namespace cli
