// Whatever the readings hold and the work does, a box is seen to do the same.

#include <csignal>
#include <thread>

#include <sys/socket.h>

#include "support/street.hpp"

using namespace hxai;
using namespace std::chrono_literals;

TEST_CASE_METHOD(Street,
                 "a box starts and answers on readings that cannot be read, and tells its owner") {
  is_unreadable = true;
  start_box(0);
  pass_seconds(2);
  CHECK_THAT(notes, mentions("line 3 is cut short"));
  ask(call(Trust::local));
  const ZoneEstimate estimate = *finish().estimate;
  CHECK(estimate.households == 4);
  CHECK_THAT(estimate.with_data->mean, WithinAbs(0, 0.03));
  CHECK_THAT(log, !mentions("line 3"));
}

TEST_CASE("work that crashes or never ends gives no data, and the box answers on") {
  const auto [misdeed, noted] = GENERATE(table<std::function<void()>, std::string>(
      {{[] { std::raise(SIGSEGV); }, "crashed"},
       {[] { std::_Exit(0); }, "crashed"},
       {[] { std::this_thread::sleep_for(1h); }, "the work time ran out"}}));
  Street street{2};
  street.work_bytes = net::BoxOptions{}.work_bytes;
  for (const std::size_t home : {0U, 1U}) street.start_box(home);
  *street.explainer.pause = misdeed;
  street.waits_for_work = noted == "crashed";
  street.ask(street.call(Trust::local));
  CHECK_THAT(street.finish().estimate->with_data->mean, WithinAbs(0, 0.03));
  street.waits_for_work = true;
  street.pass_second();
  CHECK_THAT(street.notes, mentions(noted));

  *street.explainer.pause = [] {};
  street.ask(street.call(Trust::local, 2));
  street.check_answer(2);
}

TEST_CASE("work apart gets no more memory than it is allowed") {
  const std::atomic<bool> never = false;
  const auto maps = [&](std::size_t bytes) {
    const auto work = [&] {
      const void* memory = ::mmap(nullptr, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      return Bytes(memory != MAP_FAILED ? 1 : 0);
    };
    return !run_apart(work, {100 << 20, 60s}, never).value().empty();
  };
  CHECK(maps(50 << 20));
  CHECK_FALSE(maps(200 << 20));
}

TEST_CASE("work apart holds none of its caller's connections open") {
  std::array<int, 2> ends{};
  REQUIRE(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  const std::array held{Descriptor{ends[0]}, Descriptor{ends[1]}};
  const auto sent = [&] { return Bytes(::send(held[0].get(), "x", 1, 0) == 1 ? 1 : 0); };
  CHECK(sent().size() == 1);
  CHECK(run_apart(sent, {100 << 20, 60s}, std::atomic<bool>{}).value().empty());
}
