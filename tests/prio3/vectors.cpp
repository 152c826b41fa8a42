// The test vectors of the two drafts, and any others in their schema.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/core/crypto.hpp>
#include <hxai/core/file.hpp>
#include <hxai/json/parser.hpp>
#include <hxai/prio3/prio3.hpp>

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/turbo_shake.hpp"

using namespace hxai;

namespace {

Bytes hex_bytes(const Json& hex) {
  return hex.get<std::string>().empty() ? Bytes{} : from_hex(hex.get<std::string>());
}

std::vector<Bytes> hex_list(const Json& list) {
  std::vector<Bytes> all;
  for (const auto& hex : list) all.push_back(hex_bytes(hex));
  return all;
}

/// From the text, as a sum may be too large for a JSON reader.
prio3::Vector agg_result_in(std::string_view text) {
  text.remove_prefix(text.find('[', text.find("\"agg_result\"")));
  prio3::Vector sums(1);
  for (const char c : text.substr(0, text.find(']'))) {
    if (c == ',') sums.emplace_back();
    if (c >= '0' && c <= '9')
      sums.back() =
          sums.back() * prio3::Field128{10} + prio3::Field128{static_cast<std::uint64_t>(c - '0')};
  }
  return sums;
}

void check_xof_vector(const Json& file) {
  const Bytes seed = hex_bytes(file.at("seed"));
  const Bytes dst = hex_bytes(file.at("dst"));
  const Bytes binder = hex_bytes(file.at("binder"));
  CHECK(prio3::derive_seed<TurboShake>(seed, dst, binder) == hex_bytes(file.at("derived_seed")));
  CHECK(encode_vec(prio3::expand_into_vec<TurboShake>(seed, dst, binder, file.at("length"))) ==
        hex_bytes(file.at("expanded_vec_field128")));
}

/// Each operation takes its inputs from the file, and must give the file's outputs.
class VdafVector {
 public:
  explicit VdafVector(const std::string& text) : text_{text}, file_(Json::parse(text)) {}

  void run() {
    REQUIRE_FALSE(file_.at("operations").empty());
    for (const auto& operation : file_.at("operations")) {
      INFO(operation.dump());
      bool has_succeeded = true;
      try {
        perform(operation);
      } catch (const prio3::Rejected&) {
        has_succeeded = false;
      }
      CHECK(has_succeeded == operation.at("success").get<bool>());
    }
  }

 private:
  using Vdaf = prio3::Prio3L1BoundSum<TurboShake>;

  void perform(const Json& operation) {
    const std::string name = operation.at("operation");
    const auto aggregator = operation.value("aggregator_id", std::size_t{});
    if (name == "aggregate") {
      std::vector<prio3::Vector> out_shares;
      for (const auto& report : file_.at("reports")) {
        if (!report.at("out_shares").empty())
          out_shares.push_back(
              prio3::decode_vec(hex_bytes(report.at("out_shares").at(aggregator))));
      }
      CHECK(vdaf_.aggregate(out_shares) == hex_bytes(file_.at("agg_shares").at(aggregator)));
    } else if (name == "unshard") {
      const auto sums = vdaf_.unshard(hex_list(file_.at("agg_shares")));
      CHECK(encode_vec(sums) == encode_vec(agg_result_in(text_)));
    } else {
      perform_on_report(name, operation.at("report_index"), aggregator);
    }
  }

  void perform_on_report(const std::string& name, std::size_t index, std::size_t aggregator) {
    const Json& report = file_.at("reports").at(index);
    const Bytes ctx = hex_bytes(file_.at("ctx"));
    const Bytes nonce = hex_bytes(report.at("nonce"));
    if (name == "shard") {
      const auto made = vdaf_.shard(ctx, report.at("measurement").get<std::vector<std::uint64_t>>(),
                                    nonce, hex_bytes(report.at("rand")));
      CHECK(made.public_share == hex_bytes(report.at("public_share")));
      CHECK(made.input_shares == hex_list(report.at("input_shares")));
    } else if (name == "verify_init") {
      const auto [state, share] =
          vdaf_.verify_init(hex_bytes(file_.at("verify_key")), ctx, aggregator, nonce,
                            hex_bytes(report.at("public_share")),
                            hex_bytes(report.at("input_shares").at(aggregator)));
      CHECK(share == hex_bytes(report.at("verifier_shares").at(0).at(aggregator)));
      states_[{index, aggregator}] = state;
    } else if (name == "verifier_shares_to_message") {
      const Bytes message =
          vdaf_.verifier_shares_to_message(ctx, hex_list(report.at("verifier_shares").at(0)));
      CHECK(message == hex_bytes(report.at("verifier_messages").at(0)));
    } else {
      REQUIRE(name == "verify_next");
      const auto out_share = Vdaf::verify_next(states_.at({index, aggregator}),
                                               hex_bytes(report.at("verifier_messages").at(0)));
      CHECK(encode_vec(out_share) == hex_bytes(report.at("out_shares").at(aggregator)));
    }
  }

  std::string text_;
  Json file_;
  Vdaf vdaf_{{file_.at("length").get<std::size_t>(), file_.at("max_value").get<std::uint64_t>(),
              file_.at("chunk_length").get<std::size_t>()},
             file_.at("shares").get<std::size_t>()};
  std::map<std::pair<std::size_t, std::size_t>, Vdaf::VerifyState> states_;
};

}  // namespace

TEST_CASE("every IETF test vector is reproduced byte for byte") {
  if (!has_data_folder()) {
    WARN("SKIPPED: HXAI_DATA_DIR is not set");
    return;
  }
  std::size_t files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{data_folder() / "vdaf"}) {
    if (entry.path().extension() != ".json") continue;
    INFO(entry.path().filename());
    const std::string text = read_file(entry.path(), 1 << 30);
    if (const Json file = Json::parse(text); file.contains("derived_seed")) {
      check_xof_vector(file);
    } else {
      VdafVector{text}.run();
    }
    ++files;
  }
  CHECK(files > 0);
}

TEST_CASE("the tests' TurboSHAKE128 gives the first value of RFC 9861") {
  CHECK(to_hex(TurboShake::stream({}, 32, 0x1F)) ==
        "1e415f1c5983aff2169217277d17bb538cd945a397ddec541f1ce41af2c1b74c");
}
