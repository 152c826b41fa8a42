// Folders that are copied, moved or partly lost.

#include "support/street.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

void copy_folder(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::filesystem::copy(from, to, std::filesystem::copy_options::recursive);
}

}  // namespace

TEST_CASE("a party's folder is made once, and opens only as that kind of party") {
  const Scratch folder;
  const auto key = net::create_store(folder / "a", net::Role::box).public_key();
  CHECK(net::open_store(folder / "a", net::Role::box).public_key() == key);
  CHECK_THROWS_WITH(net::open_store(folder / "a", net::Role::dealer),
                    mentions("belongs to \"box\""));
  std::filesystem::remove(net::ledger_in(folder / "a"));
  CHECK_THROWS_AS(net::open_store(folder / "a", net::Role::box), StorageError);
  CHECK_THROWS_AS(net::create_store(folder / "a", net::Role::box), StorageError);
}

TEST_CASE("a copied folder does not run, and a renamed one does") {
  const auto role = GENERATE(net::Role::box, net::Role::aggregator);
  const Scratch folder;
  net::create_store(folder / "a", role);
  copy_folder(folder / "a", folder / "copy");
  CHECK_THROWS_WITH(net::open_store(folder / "copy", role),
                    mentions(concat("hxai ", hxai::to_string(role), " move")));
  std::filesystem::remove(net::shelf_in(folder / "copy"));
  CHECK_THROWS_WITH(net::open_store(folder / "copy", role), mentions("is a copy"));
  auto bare = SqliteLedger::open(net::ledger_in(folder / "copy"));
  CHECK_THROWS_WITH(set_budget(bare, Epsilon{1}), mentions("is a copy"));

  std::filesystem::rename(folder / "a", folder / "b");
  CHECK_NOTHROW(net::open_store(folder / "b", role));
  CHECK_THROWS_WITH(net::move_store(folder / "copy", role), mentions("--original-is-gone"));
  std::filesystem::remove_all(folder / "b");
  net::move_store(folder / "copy", role, net::Original::gone);
  CHECK_NOTHROW(net::open_store(folder / "copy", role));
}

TEST_CASE_METHOD(Street,
                 "a move takes along what was charged since the copy, and stops the original") {
  for (const auto* name : {"new", "other"}) copy_folder(box_folder(0), folder / name);
  ask(call(Trust::local));
  check_answer(4);
  net::move_store(folder / "new", net::Role::box);
  CHECK(events_in<event::Charged>(folder / "new").size() == 1);
  CHECK_THROWS_WITH(net::move_store(folder / "other", net::Role::box, net::Original::gone),
                    mentions("new/ledger.sqlite"));
  CHECK_THROWS_WITH(net::open_store(box_folder(0), net::Role::box), mentions("moved away"));
  ask(call(Trust::local, 2));
  CHECK_THROWS_AS(finish(), StorageError);  // the original was still running
  CHECK(std::ranges::count(sent(net::Kind::willing), keys[0], &net::Heading::sender) == 1);
  CHECK(charges(0) == 1);
}

TEST_CASE_METHOD(Street, "an aggregator reports two different answers from one key") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  // As an image of a whole disk would be: both take themselves for the original.
  std::filesystem::rename(box_folder(0), folder / "aside");
  copy_folder(folder / "aside", box_folder(0));
  net::move_store(box_folder(0), net::Role::box, net::Original::gone);
  boxes[0].reset();
  start_box(0);
  boxes[3].reset();
  std::filesystem::remove_all(box_folder(3));
  std::filesystem::rename(folder / "aside", box_folder(3));
  start_box(3);
  ask(call(trust));
  CHECK(finish().turnout->doubled == 1);
  CHECK(finish().estimate->households == 3);
  CHECK_THAT(log, mentions("two different answers from " + keys[0].hex()));
}

TEST_CASE_METHOD(Street, "a lost message store is made anew, and nobody pays again") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  fall_short(call(trust));
  for (const auto& party :
       {box_folder(0), aggregator_folder(0), aggregator_folder(1), folder / "dealer"}) {
    std::filesystem::remove(net::shelf_in(party));
  }
  CHECK_THROWS_WITH(net::open_store(box_folder(0), net::Role::dealer),
                    mentions("belongs to \"box\""));
  CHECK(net::offers_to(net::open_store(box_folder(0), net::Role::box)).size() == 1);
  start_box(0);
  for (const std::size_t role : {0U, 1U}) start_aggregator(role);
  dealer.emplace(net::DealerNode{around, net::open_store(folder / "dealer", net::Role::dealer)},
                 connect());
  CHECK_THROWS_WITH(dealer->node().enrol({keys[0]}), mentions("the roster was lost"));
  ask(call(trust));
  check_answer(4);
  CHECK(charges(0) == 1);
  CHECK(dealer->node().roster().households.size() == 4);
  CHECK(dealer->node().agreements().at(0).id() == agreement->id());
}
